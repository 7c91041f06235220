"""Reads requirement lists: ReqIF, CSV and Excel."""
