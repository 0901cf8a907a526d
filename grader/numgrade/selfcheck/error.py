"""How the self-check stops a notebook's cell."""


class SelfCheckError(Exception):
    def _render_traceback_(self) -> list:
        """IPython shows this in place of a traceback."""
        return [str(self)]
