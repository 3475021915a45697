"""Hooks the hints and the completions into an IPython shell."""

from typing import Any

from IPython.core.completer import CompletionContext, SimpleCompletion, SimpleMatcherResult, context_matcher
from IPython.core.interactiveshell import ExecutionResult

_MATCHER = "rlearn.strings"


def _print_hint(result: ExecutionResult | None) -> None:
    if result is None or result.info is None or result.error_in_exec is None:
        return
    from rlearn.interactive.hints import hint_for

    if hint := hint_for(result.error_in_exec, result.info.raw_cell or ""):
        print(hint)


def assist(shell: Any) -> None:
    """Calling it again, as `%reload_ext` does, adds nothing."""

    @context_matcher(identifier=_MATCHER)
    def in_string(context: CompletionContext) -> SimpleMatcherResult:
        from rlearn.interactive.completion import completions

        lines = context.full_text.split("\n")
        before = "\n".join([*lines[: context.cursor_line], context.text_until_cursor])
        fragment, words = completions(before, context.full_text[len(before) :], shell.user_ns)
        found = [SimpleCompletion(word, type="text") for word in words]
        return {"completions": found, "matched_fragment": fragment, "suppress": bool(found)}

    matchers = shell.Completer.custom_matchers
    if not any(getattr(matcher, "matcher_identifier", None) == _MATCHER for matcher in matchers):
        matchers.append(in_string)
        shell.events.register("post_run_cell", _print_hint)
