"""From the syntax tree to the resolved tree: the one place that decides what a formula means."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field
from enum import IntEnum
from fractions import Fraction
from functools import partial, reduce

from lemmata.numerics import limits
from lemmata.numerics.core import builtins, calculus, matrices, probability
from lemmata.numerics.core import expressions as ex
from lemmata.numerics.core.expressions import Expr
from lemmata.numerics.core.functions import Functions
from lemmata.numerics.core.named_laws import NamedLaws
from lemmata.numerics.core.scope import NEEDS_RANDOM, VALUE, Misuse, Scope, needs_problem
from lemmata.numerics.core.sequences import Sequences
from lemmata.numerics.core.standard import PROPERTY_NAMES
from lemmata.numerics.errors import InputError, located, shorten
from lemmata.numerics.formulas import tree
from lemmata.numerics.formulas.declarations import UNBOUNDED, Definition, Interval, Recurrence, Simplex, Variable
from lemmata.numerics.formulas.loops import require_few_terms
from lemmata.numerics.formulas.printing import to_text
from lemmata.numerics.formulas.respelling import TAKING_A_BAR
from lemmata.numerics.formulas.tree import Node
from lemmata.numerics.primitives.binders import REDUCTIONS
from lemmata.numerics.primitives.functions import PRIMITIVES

Build = Callable[[tuple[Expr, ...]], Expr]


class Checks(IntEnum):
    """A formula whose parameters have no shapes yet, or that is still being read, cannot be checked in full."""

    NOTHING = 0
    NAMES = 1
    SHAPES = 2


@dataclass
class _Frame:
    """Names in scope, and the meanings of the nodes that need these names and no later ones."""

    names: Mapping[str, Expr]
    parent: _Frame | None
    in_library: bool
    known: dict[Node, Expr] = field(default_factory=dict)

    def inner(self, names: Mapping[str, Expr]) -> _Frame:
        return _Frame(names, self, self.in_library)

    def find(self, name: str) -> Expr | None:
        return self.names.get(name) or (self.parent.find(name) if self.parent else None)

    @property
    def bound(self) -> list[str]:
        return [*self.names, *(self.parent.bound if self.parent else ())]


class Elaborator:
    def __init__(self, scope: Scope, checks: Checks = Checks.SHAPES) -> None:
        self.scope, self.checks = scope, checks
        self.sequences = Sequences(scope, self._line, lambda: Elaborator(scope, min(checks, Checks.NAMES)))
        self.functions = Functions(scope, self, self._call, self._lifted, checks == Checks.SHAPES)
        self.named_laws = NamedLaws(scope, self, self._in_library)
        self._user, self._library = _Frame({}, None, False), _Frame({}, None, True)
        self._variables: dict[str, Expr] = {}
        self._uses: dict[tuple[object, ...], tuple[Expr, tuple[Expr, ...]]] = {}
        # The user's definitions that are being written out, outermost first.
        self._open: list[str] = []
        self._work = 0

    def __call__(self, node: Node, names: Mapping[str, Expr] | None = None) -> Expr:
        """`names` are indices or parameters. The shape of the result may still depend on a branch."""
        return self._meaning(node, self._user.inner(names or {}))

    def condition(self, node: Node, names: Mapping[str, Expr] | None = None) -> Expr:
        """A condition on arrays is about every entry."""
        expr = self(node, names)
        self._placed(node, self._user, partial(self._require_condition, expr))
        return self._lifted(partial(ex.Fold, name="all", source=node), expr) if ex.is_mixed(expr) else expr

    def check(self, let: Definition | Recurrence) -> None:
        """Raise InputError at a fault in a definition, whatever its arguments will be."""
        if isinstance(let, Recurrence):
            self.sequences.sequence(let)
        else:
            unknowns = [
                ex.Free(name, ex.Sort(is_condition=True), source=tree.Name(name)) for name in let.parameters or ()
            ]
            self._use(let, False, None, tuple(unknowns))

    def _line(self, node: Node, names: Mapping[str, Expr]) -> Expr:
        """A recurrence may lead back to a definition that uses it."""
        outer, self._open = self._open, []
        try:
            return self._placed(node, self._user, lambda: self._settled(self(node, names)))
        finally:
            self._open = outer

    def _meaning(self, node: Node, frame: _Frame) -> Expr:
        while frame.parent and node.free.isdisjoint(frame.names):
            frame = frame.parent
        # A partial, or a call with *, would recur on the C stack, which a long chain of definitions overflows.
        if node not in frame.known:
            frame.known[node] = self._placed(node, frame, lambda: self._resolved(node, frame))
        return frame.known[node]

    def _placed(self, node: Node, frame: _Frame, resolve: Callable[[], Expr]) -> Expr:
        try:
            return resolve()
        except Misuse as misuse:
            if self.checks == Checks.NOTHING:
                return ex.ZERO
            if frame.in_library:
                raise
            raise InputError(f"column {node.column}: {misuse}" if node.column else str(misuse)) from None
        except RecursionError:
            raise InputError("with its definitions written out, it is nested too deeply") from None

    def _resolved(self, node: Node, frame: _Frame) -> Expr:
        source = None if frame.in_library else node

        def built(kind: Callable[..., Expr], nodes: tuple[Node, ...], **details: object) -> Expr:
            return self._lifted(partial(kind, source=source, **details), *[self._meaning(x, frame) for x in nodes])

        match node:
            case tree.Number(value):
                return ex.Constant(value, source=source)
            case tree.Name(name):
                return frame.names[name] if name in frame.names else self._named(node, name, frame)
            case tree.Operation(args, "and" | "or" | "not" as operator):
                # The second need not be defined where the first decides, so no choice in it can be made outside.
                first, *second = [self._require_condition(self._meaning(arg, frame)) for arg in args]
                return self._lifted(partial(ex.Apply, op=operator, source=source), first, *map(self._settled, second))
            case tree.Operation(args, "@"):
                product = partial(self._use, self.scope.library["matmul"], True, source)
                return self._lifted(product, *[self._meaning(arg, frame) for arg in args])
            case tree.Operation(args, operator):
                return built(ex.Apply, args, op=operator)
            case tree.Relation(args, operators):
                return built(ex.Compare, args, operators=operators)
            case tree.Array(items):
                return built(ex.Stack, items)
            case tree.Index():
                return self._indexed(node, frame)
            case tree.Loop():
                return self._bind("array", node, frame, source)
            case tree.Solve(kind="integral") | tree.Limit() | tree.Derivative():
                return self._of_calculus(node, frame, source)
            case tree.Quantified():
                return self._quantified(node, frame, source)
            case tree.Solve():
                return self._bind(node.kind, node, frame, source)
            case tree.Call(_, name) | tree.Grouped(_, name) if self._is_about_outcomes(name, frame):
                return probability.called(
                    node,
                    frame.bound,
                    self.named_laws,
                    lambda arg: self._settled(self._meaning(arg, frame)),
                    self._lifted,
                )
            case tree.Call(_, name):
                return self._named(node, name, frame)
            case tree.Grouped(_, name):
                raise Misuse(probability.why_no_bar(name, self.scope))
            case tree.Slice():
                raise Misuse("a..b in a subscript stands only after a bar, or in independent, iid, H and I")
        raise TypeError(node)

    def _of_calculus(self, node: tree.Binder, frame: _Frame, source: Node | None) -> Expr:
        name, body = node.variable, node.args[-1]
        variable = ex.Bound(name, source=tree.Name(name))
        outside = [self._settled(self._meaning(arg, frame)) for arg in node.args[: node.outer]]
        if isinstance(node, tree.Derivative) and node.args[0] == tree.Name(name) and name not in frame.bound:
            # Definitions and the parameters of laws read the declared variable too, and move with it.
            arguments = {other: value for other in body.free if (value := frame.find(other))}
            calculus.require_unmoved(name, outside[0], arguments)
            inside = self._settled(self._meaning(body, frame))
            inside = calculus.with_moving(inside, name, outside[0], variable, self.scope)
        else:
            if not frame.in_library:
                calculus.require_one_meaning(name, body.free - {name, *frame.bound}, self.scope)
            inside = self._settled(self._meaning(body, frame.inner({name: variable})))
        return calculus.built(node, outside, variable, inside, source, self._lifted)

    def _quantified(self, node: tree.Quantified, frame: _Frame, source: Node | None) -> Expr:
        region, *inner = node.args
        if isinstance(region, tree.Region):
            low, high, *sizes = [self._settled(self._meaning(arg, frame)) for arg in region.args]
            box = Variable(node.variable, Interval(low, high, region.low_closed, region.high_closed), tuple(sizes))
        else:
            box = self.functions.signature(self._function_named(region.children[0], frame).name).source
        if not frame.in_library:
            calculus.require_one_meaning(node.variable, node.free - {*frame.bound}, self.scope)
        variable = ex.Bound(node.variable, box.shape, source=tree.Name(node.variable))
        body, *tests = [self._requirement(part, frame.inner({node.variable: variable})) for part in inner]
        return self._lifted(lambda _: calculus.quantified(node.kind, box, variable, body, tests, source))

    def _function_named(self, node: Node, frame: _Frame) -> ex.FunctionName:
        if isinstance(node, tree.Name) and isinstance(found := frame.find(node.name), ex.FunctionName):
            return found
        if isinstance(node, tree.Name) and node.name not in frame.bound and self.functions.has(node.name):
            self.functions.require_clear_domain(node.name)
            return ex.FunctionName(node.name, source=node)
        advice = "declare one as in 'f: reals -> reals', or define one of one argument in let"
        raise Misuse(f"'{shorten(to_text(node), 60)}' is not the name of a function; {advice}")

    def _about_function(self, call: tree.Call, frame: _Frame) -> Expr:
        """grad, or a property."""
        function, source = self._function_named(call.args[0], frame), None if frame.in_library else call
        args = [self._settled(self._meaning(arg, frame)) for arg in call.args[1:]]
        if call.name == "grad":
            return self.functions.gradient(function.name, args[0], source)
        if call.name == "differentiable":
            return self.functions.differentiable(function.name, source)
        if any(arg.shape for arg in args):
            raise Misuse(f"the constant of {call.name} must be a number")
        return self._use(self.scope.library[call.name], True, source, (function, *args))

    def _call(self, name: str, argument: Expr, source: Node | None) -> Expr:
        """Of one of the user's definitions."""
        definition = self.scope.definitions[name]
        assert isinstance(definition, Definition)
        return self._use(definition, False, source, (argument,))

    def _in_library(self, node: Node, names: Mapping[str, Expr]) -> Expr:
        return self._meaning(node, self._library.inner(names))

    def _is_about_outcomes(self, name: str, frame: _Frame) -> bool:
        is_hidden = frame.in_library or self.scope.declares(name) or name in frame.bound
        return name in TAKING_A_BAR and self.scope.has_random_variables and not is_hidden

    def _lifted(self, build: Build, *args: Expr) -> Expr:
        """An operand whose shape depends on its branch is taken one branch at a time, so that each keeps its own."""
        self._work += 1
        if self._work > limits.WRITTEN_OUT:
            raise InputError(
                f"with its definitions written out, it has more than the limit of {limits.WRITTEN_OUT:,} parts"
            )
        for place, arg in enumerate(args):
            if ex.is_mixed(arg):
                condition, *branches = arg.parts
                yes, no = (partial(self._lifted, build, *args[:place], x, *args[place + 1 :]) for x in branches)
                return self._by_branch(condition, yes, no)
        expr = build(args)
        if self.checks == Checks.SHAPES and (misfit := expr.sort.misfit or probability.misfit(expr)):
            raise Misuse(f"{shorten(expr.text, 60)}: {misfit}" if expr.source else misfit)
        return expr

    def _by_branch(self, condition: Expr, yes: Callable[[], Expr], no: Callable[[], Expr]) -> Expr:
        """A branch whose shapes do not fit may never be taken, so it is only undefined."""
        try:
            first = yes()
        except Misuse as misuse:
            source = condition.source and tree.Operation((condition.source,), "not")
            return self._only_if(ex.Apply((condition,), "not", source=source), no(), misuse)
        try:
            return ex.Cases((condition, first, no()), source=first.source)
        except Misuse as misuse:
            return self._only_if(condition, first, misuse)

    def _only_if(self, condition: Expr, value: Expr, otherwise: Misuse) -> Expr:
        """As if `value` had been defined, given the condition."""
        if not (written := condition.source):
            raise otherwise
        definition = Definition(f"{otherwise}, so it", None, value.source or written, (written,))
        return self._lifted(lambda taken: ex.Use((), definition, taken[0], (condition,), False), value)

    def _settled(self, expr: Expr) -> Expr:
        """For a place that needs one shape. A number stands there for an array like the other branch."""
        if not ex.is_mixed(expr):
            return expr
        condition, yes, no = expr.parts
        yes, no = self._settled(yes), self._settled(no)
        if yes.shape and no.shape and ex.differ(yes.shape, no.shape) and self.checks == Checks.SHAPES:
            shapes = f"{ex.describe(yes.shape)} or {ex.describe(no.shape)}"
            raise Misuse(f"one shape is needed here, but '{shorten(expr.text, 60)}' is {shapes}")
        return ex.Cases((condition, yes, no), spreads=True, source=expr.source)

    def _require_condition(self, expr: Expr) -> Expr:
        if not expr.sort.is_condition and self.checks != Checks.NOTHING:
            raise Misuse(f"'{shorten(expr.text)}' is not a condition: it needs one of <= < >= > == !=")
        return expr

    def _named(self, node: Node, name: str, frame: _Frame) -> Expr:
        """A name or a call, other than a bound variable."""
        if name == UNBOUNDED:
            return ex.Constant("inf", source=node)
        if isinstance(function := frame.find(name), ex.FunctionName):
            return self.functions.at(function.name, self._meaning(node.children[0], frame), None)
        self._require_arity(node, name, frame)
        is_own, source = not frame.in_library and self.scope.declares(name), None if frame.in_library else node
        if is_own and name in self.scope.variables:
            return self._variable(name)
        if is_own and name in self.scope.laws:
            return self.named_laws.variable(name)
        if is_own and name in self.scope.functions:
            return self.functions.at(name, self._settled(self._meaning(node.children[0], frame)), source)
        if not is_own and isinstance(node, tree.Call) and name in (*PROPERTY_NAMES, "grad", "differentiable"):
            return self._about_function(node, frame)
        if not is_own and name == "norm" and node.children[1:]:
            name = "p_norm"
        definition = self.scope.definitions[name] if is_own else self.scope.library.get(name)
        if isinstance(definition, Recurrence):
            return self._lifted(partial(self.sequences.at, definition, source=source))
        if not definition and isinstance(node, tree.Call) and (over := self._over_indices(node, frame)):
            return over
        args = [self._meaning(arg, frame) for arg in node.children]
        if not is_own and (name in ("cases", "prob") or (name in REDUCTIONS and REDUCTIONS[name].of_conditions)):
            self._require_condition(args[0])
        if definition and is_own:
            return self._use(definition, False, source, tuple(args))
        if definition:
            return self._lifted(partial(self._use, definition, True, source), *args)
        if name == "cases":
            is_one_choice = not args[0].shape and args[0].uses.isdisjoint(builtins.RANDOM)
            branches = args[1:] if is_one_choice else [self._settled(branch) for branch in args[1:]]
            return self._lifted(lambda test: ex.Cases((*test, *branches), source=source), args[0])
        return self._lifted(partial(self._built_in, name, source), *args)

    def _require_arity(self, node: Node, name: str, frame: _Frame) -> None:
        scope, count = self.scope, len(node.children)
        arity = VALUE if name in frame.bound else scope.arity(name, frame.in_library)
        if arity is None:
            raise Misuse(scope.unknown(name, bool(count), frame.bound))
        if needs_problem(name) and not (scope.has_problem or scope.declares(name) or name in frame.bound):
            raise Misuse(f"'{name}' is not declared. It has a built-in meaning only for learning problems")
        if arity[0] and not count:
            raise Misuse(f"{name} is a function; write {name}(…), or declare it as a variable")
        if count and name == "E" and not scope.declares(name):
            raise Misuse(
                f"E is not a function; if a product is meant, write E*(…). As a mean{NEEDS_RANDOM.replace(';', ',')}"
            )
        if count and not arity[0]:
            raise Misuse(f"{name} is not a function; if a product is meant, write {name}*(…)")
        if not arity[0] <= count <= arity[1]:
            wanted = str(arity[0]) if arity[0] == arity[1] else f"{arity[0]} or {arity[1]}"
            raise Misuse(f"{name} takes {wanted} argument{'' if wanted == '1' else 's'}, not {count}")

    def _variable(self, name: str) -> Expr:
        if name not in self._variables:
            variable, source = self.scope.variables[name], tree.Name(name)
            # A size may be circular, which is for the domain to report.
            self._variables[name] = ex.Free(name, ex.Sort((None,) * len(variable.shape)), source=source)
            is_law = isinstance(variable.domain, Simplex) and variable.domain.axes == len(variable.shape)
            sort = ex.Sort(tuple(map(self, variable.shape)), is_law=is_law)
            self._variables[name] = ex.Free(name, sort, variable.is_random, source=source)
        return self._variables[name]

    def _use(self, definition: Definition, in_library: bool, source: Node | None, args: tuple[Expr, ...]) -> Expr:
        name = definition.name
        if (key := (name, in_library, *args)) not in self._uses:
            if name in self._open and not in_library:
                cycle = " → ".join([*self._open[self._open.index(name) :], name])
                raise Misuse(f"the definitions are circular ({cycle}); only an indexed one may recur")
            frame = (self._library if in_library else self._user).inner(dict(zip(definition.parameters or (), args)))
            outer, self._open = self._open, self._open if in_library else [*self._open, name]
            try:
                with nullcontext() if in_library else located(f"let {name}", once=True):
                    needs = tuple(self._requirement(need, frame) for need in definition.requirements)
                    self._uses[key] = self._meaning(definition.body, frame), needs
            except Misuse as misuse:
                raise Misuse(f"{shorten(to_text(source), 60)}: {misuse}" if source else misuse) from None
            finally:
                self._open = outer
        body, needs = self._uses[key]
        return self._lifted(lambda taken: ex.Use(args, definition, taken[0], needs, in_library, source=source), body)

    def _requirement(self, node: Node, frame: _Frame) -> Expr:
        return self._placed(node, frame, lambda: self._require_condition(self._settled(self._meaning(node, frame))))

    def _built_in(self, name: str, source: Node | None, args: tuple[Expr, ...]) -> Expr:
        if name in builtins.CONSTANTS:
            return ex.Constant(name, source=source)
        if name in PRIMITIVES:
            record = PRIMITIVES[name]
            defaults = [ex.Constant(Fraction(record.defaults[left_out])) for left_out in record.parameters[len(args) :]]
            return ex.Apply((*args, *defaults), name, source=source)
        if name in REDUCTIONS:
            return ex.Fold(args, name, source=source) if len(args) == 1 else ex.Apply(args, name, source=source)
        if name == "mean" and not self.scope.has_problem:
            lengths = [ex.length(args[0], axis) for axis in range(len(args[0].shape))]
            count = reduce(lambda a, b: ex.Apply((a, b), "*"), lengths) if lengths else ex.ONE
            return ex.Apply((ex.Fold(args, "sum"), count), "/", source=source)
        if name in builtins.PROBLEM_NAMES or name == "_augustin":
            return ex.Quantity(args, name, source=source)
        if name == "_outer":
            return self._use(self.scope.library["outer"], True, None, args) if args[0].shape else ex.Apply(args, "*")
        if name in builtins.OF_MATRICES:
            return ex.OfMatrix(args, name.removeprefix("_"))
        if name in matrices.FORMS:
            with nullcontext() if self.checks == Checks.SHAPES else suppress(Misuse):
                return matrices.FORMS[name](*args)
            # On trial, a recurrence would keep any axis that it was given here.
            return ex.ZERO
        forms = {"len": ex.Length, "is_distribution": ex.IsDistribution, "_law": ex.Law}
        return forms[name](args, source=source)

    def _over_indices(self, call: tree.Call, frame: _Frame) -> Expr | None:
        """A reduction of a comprehension. In brackets that is an array, all of whose entries are reduced."""
        name, loop, source = call.name, call.args[0], None if frame.in_library else call
        if len(call.args) > 1 or not isinstance(loop, tree.Loop):
            return None
        if name == "mean" and not self.scope.has_problem and not loop.bracketed:
            count = self._bind("sum", loop, frame, source, lambda _: ex.ONE)
            return self._lifted(partial(ex.Apply, op="/", source=source), self._bind("sum", loop, frame, source), count)
        if name not in REDUCTIONS:
            return None
        if not loop.bracketed:
            return self._bind(name, loop, frame, source)
        if REDUCTIONS[name].gives_index and (loop.args[0] != tree.number(1) or loop.continued or loop.args[3:]):
            return None  # The positions in the array are not the values of the index.

        def whole(term: Expr) -> Expr:
            if REDUCTIONS[name].of_conditions:
                self._require_condition(term)
            is_whole = not term.shape or REDUCTIONS[name].gives_index
            return term if is_whole else self._lifted(partial(ex.Fold, name=name, source=term.source), term)

        return self._bind(name, loop, frame, source, whole)

    def _bind(
        self,
        kind: str,
        node: tree.Binder,
        frame: _Frame,
        source: Node | None,
        change: Callable[[Expr], Expr] = lambda x: x,
    ) -> Expr:
        """`change` is applied to the body."""
        if isinstance(node, tree.Loop) and frame.parent is None and self.checks != Checks.NOTHING:
            require_few_terms(node, self.scope.definitions)
        variable, (low, high, body, *conditions) = ex.Bound(node.variable, source=tree.Name(node.variable)), node.args
        if self.scope.laws and not frame.in_library:
            names = frozenset().union(*[part.free for part in node.args[2:]]) - {node.variable, *frame.bound}
            calculus.require_one_meaning(node.variable, self.scope.laws_in(names), self.scope)
        inner, continued = frame.inner({node.variable: variable}), isinstance(node, tree.Loop) and node.continued
        if kind == "root" and isinstance(body, tree.Relation):
            if body.operators != ("==",):
                raise Misuse("root takes one equation, as in root(t^2 == 2, t, 0, 2)")
            body = tree.Operation(body.args, "-", column=body.column)
        if continued and isinstance(body, tree.Loop):
            term = self._bind(kind, body, inner, source, lambda x: self._settled(change(x)))
        else:
            term = change(self._meaning(body, inner))
        tests = [self._requirement(condition, inner) for condition in conditions]
        if kind in REDUCTIONS and REDUCTIONS[kind].of_conditions:
            self._require_condition(term)

        ends = self._meaning(low, frame), self._meaning(high, frame)
        if calculus.is_endless(kind, *ends):
            return calculus.series(self._settled(ends[0]), variable, self._settled(term), tests, source, self._lifted)
        is_one_range = continued and not calculus.is_series(term)

        def bind(args: tuple[Expr, ...]) -> Expr:
            return ex.Bind((*args, *tests), kind, variable, is_one_range, source=source)

        # A choice between arrays can be made outside, unless it is only defined for the terms that count.
        term = term if ex.is_one_array(term, variable) and not tests else self._settled(term)
        return self._lifted(bind, *ends, term)

    def _indexed(self, node: tree.Index, frame: _Frame) -> Expr:
        source, (base, *nodes) = None if frame.in_library else node, node.args
        while isinstance(base, tree.Index):
            base, *nodes = *base.args, *nodes
        if isinstance(base, tree.Name) and self._is_about_outcomes(base.name, frame):
            raise Misuse(f"write {base.name}(…), with round brackets")
        subscripts = [self._meaning(subscript, frame) for subscript in nodes]
        is_own = isinstance(base, tree.Name) and not frame.in_library and base.name not in frame.bound
        recurrence = self.scope.definitions.get(base.name) if is_own and isinstance(base, tree.Name) else None
        if isinstance(recurrence, Recurrence):
            array = self._lifted(partial(self.sequences.at, recurrence, source=source), *subscripts[: recurrence.rank])
            subscripts = subscripts[recurrence.rank :]
        else:
            array = self._meaning(base, frame)
        return reduce(partial(self._lifted, partial(ex.Entry, source=source)), subscripts, array)
