"""Which terms may leave or join a model without breaking its hierarchy."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ...core.checks import shown
from ...core.errors import InputError, InputTypeError, suggestion
from ...formula.parser import parse
from ...formula.syntax import DOT, Chain, Expr, joined
from ...formula.terms import Formula, Terms, as_formula, make_terms, updated_formula


class Term(NamedTuple):
    """A term of a formula. ``a:b`` and ``b:a`` have the same `variables`."""

    label: str
    variables: frozenset[str]
    expr: Expr


class Scope(NamedTuple):
    """The terms that a model must keep, and those that it may have; None if it may gain none."""

    lower: list[Term]
    upper: list[Term] | None


def terms_of(terms: Terms) -> list[Term]:
    """Each term of a model, in order."""
    return [
        Term(
            label,
            frozenset(terms.variable_labels[i] for i in term),
            joined([terms.variables[i] for i in term], ":"),
        )
        for label, term in zip(terms.labels, terms.terms, strict=True)
    ]


def terms_in_formula(model: Terms, formula: object) -> list[Term]:
    """The terms of a formula in which a dot is the model's own."""
    return terms_of(make_terms(updated_formula(model.formula, as_formula(formula, "scope"))))


def is_formula(scope: object) -> bool:
    """Whether a scope is a formula, rather than the labels of terms."""
    return isinstance(scope, Formula) or (isinstance(scope, str) and "~" in scope)


def named_terms(scope: object) -> list[Term]:
    """The terms that one label, or a list of them, names."""
    labels = [scope] if isinstance(scope, str) else scope
    if not hasattr(labels, "__iter__") or not all(isinstance(text, str) for text in labels):
        raise InputTypeError(
            f'`scope` must be a formula such as "~ . + x" or a list of terms, not {shown(scope)}.'
        )
    terms = []
    for label in labels:
        found = terms_of(make_terms(Formula(None, parse(label))))
        if len(found) != 1:
            raise InputError(f"`scope` has {label!r}, which is not one term. A formula needs `~`.")
        terms.append(found[0]._replace(label=str(label)))
    return terms


def read_scope(model: Terms, scope: object) -> Scope:
    """The scope of `step`: a formula for the upper model, or a dict of `lower` and `upper`."""
    if scope is None:
        return Scope([], terms_of(model))
    bounds = scope if isinstance(scope, Mapping) else {"upper": scope}
    for name in bounds.keys() - {"lower", "upper"}:
        hint = suggestion(name, ("lower", "upper"))
        raise InputError(f"`scope` takes 'lower' and 'upper', not {shown(name)}.{hint}")
    lower, upper = (
        None if bounds.get(name) is None else terms_in_formula(model, _formula_of(bounds[name]))
        for name in ("lower", "upper")
    )
    return Scope(lower or [], upper)


def _formula_of(bound: object) -> object:
    """A fitted model stands for its formula."""
    terms = getattr(bound, "terms", None)
    return terms.formula if isinstance(terms, Terms) else bound


def droppable(model: Sequence[Term], lower: Sequence[Term] = ()) -> list[Term]:
    """The model's terms outside `lower` that no other such term contains."""
    for term in _without(lower, model):
        raise InputError(f"The lower `scope` has the term `{term.label}`, which the model lacks.")
    free = _without(model, lower)
    interactions = [term.variables for term in free if len(term.variables) > 1]
    return [term for term in free if not any(term.variables < other for other in interactions)]


def addable(model: Sequence[Term], upper: Sequence[Term] | None) -> list[Term]:
    """The terms of `upper` outside the model that contain no other such term."""
    if not upper:
        return []
    for term in _without(model, upper):
        raise InputError(f"The upper `scope` lacks the term `{term.label}`, which the model has.")
    absent = _without(upper, model)
    return [
        term
        for term in absent
        if len(term.variables) == 1 or not any(other.variables < term.variables for other in absent)
    ]


def _without(terms: Sequence[Term], others: Sequence[Term]) -> list[Term]:
    excluded = {term.variables for term in others}
    return [term for term in terms if term.variables not in excluded]


def terms_to_drop(model: Terms, scope: object) -> list[Term]:
    """The rows of `drop1`."""
    present = terms_of(model)
    if scope is None:
        return droppable(present)
    wanted = terms_in_formula(model, scope) if is_formula(scope) else named_terms(scope)
    for term in _without(wanted, present):
        hint = suggestion(term.label, model.labels)
        raise InputError(f"`scope` has `{term.label}`, which is not a term of the model.{hint}")
    return wanted


def terms_to_add(model: Terms, scope: object) -> list[Term]:
    """The rows of `add1`."""
    scope = _formula_of(scope)
    if is_formula(scope):
        wanted = addable(terms_of(model), terms_in_formula(model, scope))
    else:
        wanted = named_terms(scope)
    if not wanted:
        raise InputError("`scope` has no term that the model lacks.")
    return wanted


def changed_formula(model: Terms, operator: str, terms: Sequence[Term]) -> Formula:
    """The model's formula with some terms added (``+``) or dropped (``-``)."""
    change = Chain((DOT, *(term.expr for term in terms)), (operator,) * len(terms))
    return updated_formula(model.formula, Formula(None, change))
