"""Compile a text that differs from one already compiled in a single function, at the cost of that function."""

from types import CodeType


def compile_function(text: bytes, file: str, name: str) -> CodeType:
    """The code of the function or method `name`, given its own lines at their own indentation."""
    *owner, _ = parts = name.split(".")
    code = compile(b"".join(f"class {part}:\n".encode() for part in owner) + text, file, "exec", dont_inherit=True)
    for part in parts:
        code = [inner for inner in code.co_consts if isinstance(inner, CodeType) and inner.co_name == part][-1]
    return code


def _replaced(code: CodeType, old: CodeType, new: CodeType) -> CodeType:
    inner = [new if c is old else _replaced(c, old, new) if _is_class(c) else c for c in code.co_consts]
    return code.replace(co_consts=tuple(inner))


def _is_class(constant: object) -> bool:
    return isinstance(constant, CodeType) and not constant.co_flags & 1  # CO_OPTIMIZED marks a function


class Original:
    """The reference, of which the known mistakes are dozens of small variants."""

    def __init__(self, file: str, text: bytes) -> None:
        self.file = file
        self._code = compile(text, file, "exec", dont_inherit=True)
        self._variants: dict[bytes, CodeType] = {}
        self._lines = text.splitlines(keepends=True)
        self._bodies: list[tuple[int, int, CodeType]] | None = None

    def variant(self, text: bytes) -> CodeType:
        if text not in self._variants:
            self._variants[text] = self._compiled(text)
        return self._variants[text]

    def _compiled(self, text: bytes) -> CodeType:
        lines, own = text.splitlines(keepends=True), self._lines
        if lines == own:
            return self._code
        for first, last, function in self._functions():
            end = last + len(lines) - len(own)
            if lines[: first - 1] == own[: first - 1] and lines[end:] == own[last:]:
                source = b"".join(lines[function.co_firstlineno - 1 : end])
                try:
                    new = compile_function(source, self.file, function.co_qualname)
                except (SyntaxError, IndexError):
                    break
                if new.co_freevars == function.co_freevars:
                    return _replaced(self._code, function, new)
        return compile(text, self.file, "exec", dont_inherit=True)

    def _functions(self) -> list[tuple[int, int, CodeType]]:
        """The first and the last line of each body."""
        if self._bodies is None:
            self._bodies = []
            for top in self._code.co_consts:
                for code in top.co_consts if _is_class(top) else [top]:
                    if isinstance(code, CodeType) and not _is_class(code) and code.co_name.isidentifier():
                        spans = [(a, b) for a, b, _, _ in code.co_positions() if a and b and a > code.co_firstlineno]
                        if spans:
                            self._bodies.append((min(a for a, _ in spans), max(b for _, b in spans), code))
        return self._bodies
