"""Give a public function its options as keywords, for type checkers, editors and `help` alike."""

import inspect
import re
from collections.abc import Callable
from functools import wraps
from typing import Any, Protocol, cast, overload

from airtail.options.base import Options, explained


# Only a protocol can keep the name of a first parameter, so each of the two names in use has its own.
class _Analyses[Data, Checked, Returned](Protocol):
    def __call__(self, observations: Data, options: Checked) -> Returned: ...


class _Reads[Data, Checked, Returned](Protocol):
    def __call__(self, source: Data, options: Checked) -> Returned: ...


class AnalysisFunction[Data, **Keywords, Returned](Protocol):
    def __call__(self, observations: Data, *args: Keywords.args, **kwargs: Keywords.kwargs) -> Returned: ...


class ReadFunction[Data, **Keywords, Returned](Protocol):
    def __call__(self, source: Data, *args: Keywords.args, **kwargs: Keywords.kwargs) -> Returned: ...


class _Decorator[**Keywords, Built](Protocol):
    @overload
    def __call__[In, Out](
        self, function: _Analyses[In, Built, Out]
    ) -> AnalysisFunction[In, Keywords, Out]: ...
    @overload
    def __call__[In, Out](self, function: _Reads[In, Built, Out]) -> ReadFunction[In, Keywords, Out]: ...


def takes[**Keywords, Kind](kind: Callable[Keywords, Kind]) -> _Decorator[Keywords, Kind]:
    """Turn `function(data, options)` into `function(data, **options)`, where `kind` declares the options."""
    options = cast(type[Options], kind)

    def decorate(function: Callable[..., Any]) -> Any:
        inner = inspect.signature(function)
        data = next(iter(inner.parameters.values()))

        @wraps(function)
        def call(*positional: Any, **keywords: Any) -> Any:
            named = {data.name: keywords.pop(data.name)} if data.name in keywords else {}
            return function(*positional, **named, options=options.build(**keywords))

        parameters = [data, *inspect.signature(options).parameters.values()]
        call.__signature__ = inner.replace(parameters=parameters)  # type: ignore[attr-defined]
        call.__doc__ = _with_options(inspect.getdoc(function) or "", options)
        return call

    return cast(_Decorator[Keywords, Kind], decorate)


def _with_options(docstring: str, options: type[Options]) -> str:
    """The docstring, with every option described at the end of its Parameters section."""
    described = "".join(
        f"\n{name}\n    {' '.join(explained(declared))}" for name, declared in options.declared().items()
    )
    return re.sub(r"(?s)Parameters\n-+\n.*?(?=\n\n|$)", lambda own: own[0] + described, docstring, count=1)
