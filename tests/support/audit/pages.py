"""Reads the text of a report."""

from lxml import etree


def words(html: str, where: str = "//body") -> str:
    return " ".join(" ".join(etree.HTML(html).xpath(f"{where}//text()[not(parent::script)]")).split())
