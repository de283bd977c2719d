import types
import typing as _t

argv: list[str]
path: list[str]
platform: str
stdin: _t.TextIO
stdout: _t.TextIO
stderr: _t.TextIO
modules: dict[str, _t.Any]
def intern(*args, **kwargs) -> str: ...
def getfilesystemencoding(*args, **kwargs) -> str: ...
def _getframe(*args, **kwargs) -> types.FrameType: ...
def exc_info(*args, **kwargs) -> tuple[type[BaseException], BaseException, types.TracebackType]: ...
