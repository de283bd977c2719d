import typing as _t

_T = _t.TypeVar("_T")

class ContextVar(_t.Generic[_T]):
    def get(self, *args, **kwargs) -> _T: ...
    name = reset = set = ...
