"""`--export smv`."""

from statecert.export.formats import Export, Request, omission_warnings
from statecert.export.smv.model import export_smv


def export(request: Request) -> Export:
    model = export_smv(request.system)
    omissions = omission_warnings(request.system, model.omitted, "SMV")
    return Export(model.text, (*omissions, *model.legend.exported.caveats))
