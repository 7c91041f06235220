"""The traceability matrix in each of its formats."""

from statecert.report.subject import Subject
from statecert.report.tables import matrix_json, matrix_markdown


def matrix_in(format: str, subject: Subject) -> str | bytes:
    if format in ("md", "json"):
        return (matrix_json if format == "json" else matrix_markdown)(subject)
    from statecert.report import exchange
    from statecert.report.clock import moment_of_run
    from statecert.report.matrix_page import matrix_page
    from statecert.report.pages import as_html

    if format == "html":
        return as_html(matrix_page(subject))
    if format == "csv":
        return exchange.matrix_csv(subject)
    if format == "xlsx":
        return exchange.matrix_xlsx(subject, moment_of_run())
    text = exchange.matrix_reqif(subject, moment_of_run())
    return text if format == "reqif" else exchange.zipped({"matrix.reqif": text.encode()})
