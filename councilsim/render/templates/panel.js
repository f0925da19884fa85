// Python decides and draws. This passes on clicks and keys, and puts the HTML that comes back in its place.
const REGIONS = ["top", "controls", "main", "side", "bottom"];

// Make a node like another while keeping what can be kept, and with it the focus, the caret and the scrolling.
function morph(node, wanted) {
  if (node.nodeType === Node.ELEMENT_NODE && wanted.nodeType === Node.ELEMENT_NODE) {
    for (const name of node.getAttributeNames()) if (!wanted.hasAttribute(name)) node.removeAttribute(name);
    for (const {name, value} of wanted.attributes) if (node.getAttribute(name) !== value) node.setAttribute(name, value);
  }
  const children = [...wanted.childNodes];
  children.forEach((child, place) => {
    const old = node.childNodes[place];
    if (!old) node.append(child);
    else if (old.nodeName !== child.nodeName) old.replaceWith(child);
    else if (old.nodeType === Node.ELEMENT_NODE) morph(old, child);
    else if (old.nodeValue !== child.nodeValue) old.nodeValue = child.nodeValue;
  });
  while (node.childNodes.length > children.length) node.lastChild.remove();
}

function showValues(region) {
  for (const select of region.querySelectorAll("select")) {
    select.selectedIndex = [...select.options].findIndex(option => option.defaultSelected);
  }
  for (const input of region.querySelectorAll("input")) {
    input.checked = input.defaultChecked;
    // What is being typed or dragged is newer than what Python has heard of.
    if (input !== document.activeElement) input.value = input.defaultValue;
    const suggestions = input.parentElement.querySelector("datalist");
    if (suggestions) input.setAttribute("list", (suggestions.id = `cs-${Math.random()}`));
  }
}

function valueOf(control) {
  if (control.tagName === "SELECT") return JSON.parse(control.selectedOptions[0].dataset.value);
  if (control.type === "checkbox") return control.checked;
  return control.type === "range" ? control.valueAsNumber : control.value;
}

function listenToControls(root, send) {
  root.addEventListener("click", async event => {
    const button = event.target.closest("button");
    if (button?.dataset.key && !button.ariaDisabled) send(JSON.parse(button.dataset.key));
    if (button?.dataset.copy) {
      await navigator.clipboard.writeText(JSON.parse(button.dataset.copy));
      button.textContent = "Copied";
    }
  });
  for (const [type, selector] of [["input", "[type=text]"], ["change", ":not([type=text])"]]) {
    root.addEventListener(type, ({target}) => {
      if (target.matches(selector)) send(JSON.parse(target.dataset.key), valueOf(target));
    });
  }
}

function listenToKeys(root) {
  root.addEventListener("keydown", event => {
    // Otherwise JupyterLab would take the key for itself, and x would cut the notebook's cell.
    if (!event.ctrlKey && !event.metaKey) event.stopPropagation();
    if (event.key === "Escape") root.querySelector("[data-cell][tabindex='0']")?.focus();
    if (event.key === "Enter" && event.target.matches("[data-cell]")) {
      event.preventDefault();
      root.querySelector(".side [data-key]")?.focus();
    }
    const nextButton = event.target.matches("[type=text]") && event.target.parentElement.nextElementSibling;
    if (event.key === "Enter" && nextButton?.tagName === "BUTTON") {
      event.preventDefault();
      nextButton.focus();
      nextButton.click();
    }
  });
}

function render({model, el}) {
  const root = document.createElement("div");
  root.className = `cs cs-panel cs-${model.get("_name")} tex2jax_ignore mathjax_ignore`;
  el.append(root);
  const mark = () => {
    // While the arrow keys are held down, the focus is ahead of what Python has heard of.
    const focused = root.contains(document.activeElement) ? document.activeElement : null;
    const chosen = markChosen(root, focused?.dataset.cell ? JSON.parse(focused.dataset.cell) : model.get("_chosen"));
    if (focused) chosen?.scrollIntoView({block: "nearest", inline: "nearest"});
  };

  for (const name of REGIONS) {
    const region = Object.assign(document.createElement("div"), {className: name === "main" ? "view" : name});
    root.append(region);
    const draw = () => {
      const focused = region.contains(document.activeElement) && document.activeElement.dataset.key;
      const wanted = Object.assign(region.cloneNode(), {innerHTML: model.get(`_${name}`)});
      if (region.firstElementChild?.className !== wanted.firstElementChild?.className) region.scrollTop = 0;
      morph(region, wanted);
      // A control may have moved, as a button does with its line of a list.
      if (focused) [...region.querySelectorAll("[data-key]")].find(each => each.dataset.key === focused)?.focus();
      showValues(region);
      region.querySelector(".row + .callout")?.scrollIntoView({block: "nearest"});
      if (name === "main") mark();
    };
    model.on(`change:_${name}`, draw);
    draw();
  }
  model.on("change:_chosen change:_bottom", mark);
  // A refused edit may change no HTML, and its control must still go back to what is true.
  model.on("msg:custom", () => showValues(root));

  listenToGrid(root, cell => model.send({cell}));
  listenToControls(root, (label, value) => model.send({label, value}));
  listenToKeys(root);
}

export default {render};
