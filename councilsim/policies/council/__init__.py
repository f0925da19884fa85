"""Rennet's Model Council: tables of picks under tier and task overrides."""
