import typing as _t

from inspect import Parameter

class Signature:
    parameters: _t.Mapping[str, Parameter]
    bind = bind_partial = empty = from_callable = replace = return_annotation = ...
def signature(obj, **options) -> Signature: ...
