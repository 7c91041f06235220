"""What a declaration specializes by its keyword alone."""

from statecert.frontend.library.entries import Entry, entry

# The general of a definition, where the keyword has one, and that of a usage.
_GENERALS: dict[str, tuple[str | None, str]] = {
    "reference": ("Base::Anything", "Base::things"),
    "attribute": ("Base::DataValue", "Base::dataValues"),
    "enum": ("Base::DataValue", "Base::dataValues"),
    "occurrence": ("Occurrences::Occurrence", "Occurrences::occurrences"),
    "item": ("Items::Item", "Items::items"),
    "part": ("Parts::Part", "Parts::parts"),
    "port": ("Ports::Port", "Ports::ports"),
    "metadata": ("Metadata::MetadataItem", "Metadata::metadataItems"),
    "connection": ("Connections::Connection", "Connections::connections"),
    "binary connection": ("Connections::BinaryConnection", "Connections::binaryConnections"),
    "interface": ("Interfaces::Interface", "Interfaces::interfaces"),
    "binary interface": ("Interfaces::BinaryInterface", "Interfaces::binaryInterfaces"),
    "allocation": ("Allocations::Allocation", "Allocations::allocations"),
    "flow": ("Flows::MessageAction", "Flows::flows"),
    "binary flow": ("Flows::Message", "Flows::flows"),
    "succession flow": (None, "Flows::successionFlows"),
    "message": (None, "Flows::messages"),
    "binding": (None, "Links::selfLinks"),
    "succession": (None, "Occurrences::happensBeforeLinks"),
    "action": ("Actions::Action", "Actions::actions"),
    "accept": (None, "Actions::acceptActions"),
    "send": (None, "Actions::sendActions"),
    "assign": (None, "Actions::assignmentActions"),
    "terminate": (None, "Actions::terminateActions"),
    "if": (None, "Actions::ifThenActions"),
    "if else": (None, "Actions::ifThenElseActions"),
    "while": (None, "Actions::whileLoopActions"),
    "for": (None, "Actions::forLoopActions"),
    "decide": (None, "Actions::Action::decisions"),
    "merge": (None, "Actions::Action::merges"),
    "fork": (None, "Actions::Action::forks"),
    "join": (None, "Actions::Action::joins"),
    "state": ("States::StateAction", "States::stateActions"),
    "transition": (None, "States::StateAction::stateTransitions"),
    "action transition": (None, "Actions::Action::decisionTransitions"),
    "calc": ("Calculations::Calculation", "Calculations::calculations"),
    "constraint": ("Constraints::ConstraintCheck", "Constraints::constraintChecks"),
    "requirement": ("Requirements::RequirementCheck", "Requirements::requirementChecks"),
    "satisfy": (None, "Requirements::satisfiedRequirementChecks"),
    "concern": ("Requirements::ConcernCheck", "Requirements::concernChecks"),
    "case": ("Cases::Case", "Cases::cases"),
    "analysis": ("AnalysisCases::AnalysisCase", "AnalysisCases::analysisCases"),
    "verification": ("VerificationCases::VerificationCase", "VerificationCases::verificationCases"),
    "use case": ("UseCases::UseCase", "UseCases::useCases"),
    "view": ("Views::View", "Views::views"),
    "viewpoint": ("Views::ViewpointCheck", "Views::viewpointChecks"),
    "rendering": ("Views::Rendering", "Views::renderings"),
}


def implied(kind: str, is_definition: bool) -> Entry | None:
    """The implicit general: `Parts::Part` for a definition, say, and for a usage `Parts::parts`, which has `that`.

    Where the keyword does not settle it, the kinds `binary connection`, `binary interface`, `binary flow` (two ends, so
    with `source` and `target`), `succession flow`, `if else` and `action transition` give the other choice.
    """
    of_definition, of_usage = _GENERALS.get(kind, (None, None))
    path = of_definition if is_definition else of_usage
    return entry(path) if path else None
