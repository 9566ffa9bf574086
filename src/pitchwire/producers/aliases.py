"""User-defined team aliases, which override inferred team names."""

from pathlib import Path

from pitchwire.errors import InvalidInputError
from pitchwire.name_similarity import to_slug
from pitchwire.producers.readers.results import parse_team_name
from pitchwire.producers.readers.tables.text_table import read_tables


class Aliases:
    """Team names from a table with the columns `alias` and `team`, ignoring case and accents."""

    def __init__(self, path: Path | None) -> None:
        self._team_by_slug: dict[str, str] = {}
        if path:
            self._load_file(path)
        self.canonical_names = set(self._team_by_slug.values())
        """The names that the user chose, which joining must not change."""

    def resolve_name(self, name: str) -> str:
        """Return the canonical name for `name`, or `name` itself if it has no alias."""
        return self.find_canonical_name(name) or name

    def find_canonical_name(self, name: str) -> str | None:
        """Return the canonical name for `name`, or None if it has no alias."""
        return self._team_by_slug.get(to_slug(name))

    def _load_file(self, path: Path) -> None:
        tables = read_tables(path, lambda headings: {"alias", "team"} <= set(headings))
        if not tables:
            raise InvalidInputError(f"{path}: an alias file needs a header with alias and team")
        for table in tables:
            pairs = zip(table.get_column("alias"), table.get_column("team"), strict=True)
            for row_index, (alias, team_cell) in enumerate(pairs):
                if not alias or not (team := parse_team_name(team_cell)):
                    raise table.make_error(row_index, "expected an alias and a team")
                for name in alias, team:
                    if (
                        existing_team := self._team_by_slug.setdefault(to_slug(name), team)
                    ) != team:
                        raise table.make_error(
                            row_index, f"{name!r} is already an alias of {existing_team!r}"
                        )
