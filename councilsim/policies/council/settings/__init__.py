"""Viewing and editing the settings file of one host."""
