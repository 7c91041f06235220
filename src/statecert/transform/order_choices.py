"""Each open order of an action's steps as a choice that an arbitrary value makes, for notations that have sequences."""

from dataclasses import replace

from statecert.base.source import Span
from statecert.model.expr import BOOL, TRUE, var
from statecert.model.statements import AnyOrder, Block, Havoc, If, Statement
from statecert.model.system import Attribute, Role, System
from statecert.transform.rewriting import Rewriting

_COIN = var("#.keepsOrder", BOOL)


def with_orders_as_choices(system: System) -> System:
    if not any(isinstance(each, AnyOrder) for each in system.statements()):
        return system
    coin = Attribute(_COIN, system.span, Role.TEMPORARY)
    return Rewriting(statement=_as_choice).of(replace(system, attributes=(*system.attributes, coin)))


def _as_choice(statement: Statement) -> Statement:
    if not isinstance(statement, AnyOrder):
        return statement
    return If(statement.span, TRUE, _one_of(statement.orders, statement.span))


def _one_of(orders: tuple[Block, ...], span: Span) -> Block:
    if len(orders) == 1:
        return orders[0]
    half = len(orders) // 2
    return Havoc(span, _COIN), If(span, _COIN, _one_of(orders[:half], span), _one_of(orders[half:], span))
