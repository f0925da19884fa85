"""A real JupyterLab on the loopback address, and Debian's chromium. The browser benchmark uses these too."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from playwright.sync_api import sync_playwright

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
LAPTOP = {"width": 1366, "height": 768}
KERNEL_IS_IDLE = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status == 'idle'"


@contextmanager
def chromium():
    path = shutil.which("chromium")
    assert path, "The browser tests need chromium on PATH: apt-get install chromium"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@contextmanager
def jupyter_lab(folder):
    """Serve a folder, and give what turns a notebook's path within it into its address."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    token = os.urandom(16).hex()
    options = {
        "ip": "127.0.0.1",
        "port": port,
        "IdentityProvider.token": token,
        "LabApp.news_url": None,
        "LabApp.extension_manager": "readonly",
        "LabApp.check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
        "LabApp.expose_app_in_browser": True,
    }
    command = [sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root"]
    command += [f"--{name}={value}" for name, value in options.items()]
    with TemporaryDirectory() as home:
        settings = Path(home, "lab/user-settings/@jupyterlab/notebook-extension/tracker.jupyterlab-settings")
        settings.parent.mkdir(parents=True)
        settings.write_text('{"windowingMode": "none", "kernelShutdown": true}')
        news = settings.parents[1] / "apputils-extension/notification.jupyterlab-settings"
        news.parent.mkdir()
        news.write_text('{"fetchNews": "false"}')
        variables = os.environ | dict.fromkeys(("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR"), home)
        with subprocess.Popen(command, cwd=folder, env=variables, stderr=subprocess.DEVNULL) as server:
            try:
                wait_for_port(port)
                yield lambda path: f"http://127.0.0.1:{port}/lab/tree/{path}?token={token}&reset"
            finally:
                server.terminate()


def wait_for_port(port):
    for _ in range(300):
        with socket.socket() as knock:
            if not knock.connect_ex(("127.0.0.1", port)):
                return
        time.sleep(0.2)


def write_notebook(path, *sources):
    document = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)))
    document.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(document, path)


def command(page, name, **arguments):
    page.evaluate("([name, given]) => jupyterapp.commands.execute(name, given).then(() => null)", [name, arguments])


def run_all(page, address):
    page.goto(address)
    page.wait_for_function(KERNEL_IS_IDLE, timeout=90_000)
    command(page, "notebook:run-all-cells")


def use_theme(page, theme):
    command(page, "apputils:change-theme", theme=f"JupyterLab {theme}")
    page.wait_for_function(f"document.body.dataset.jpThemeName == 'JupyterLab {theme}'")
    page.wait_for_selector("#jupyterlab-splash", state="detached")
