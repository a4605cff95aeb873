"""Which of a cluster's domains takes a record."""

from collections.abc import Collection, Iterator, Mapping

from aspectmodels.core.domains import SEPARATOR, SHARED_DOMAIN, choose_domains, domain_key, find_domain
from aspectmodels.core.errors import BadRecordError
from aspectmodels.core.records import Label, Listing, Record, domain_at, in_domain
from aspectstream import topics
from aspectstream.settings import Settings
from aspectstream.state.board import Board
from aspectstream.state.catalogue import Catalogue


class DomainRouter:
    """For one slice of work, or one command. A domain keeps the spelling under which it is stored.

    A worker knows more than the board: its own `live` domains, those that it is `opening` and that have no
    row yet, and those that have `overrides`.
    """

    def __init__(
        self,
        settings: Settings,
        board: Board,
        catalogue: Catalogue,
        live: set[str] | None = None,
        opening: set[str] | None = None,
        overrides: Collection[str] = (),
    ) -> None:
        self._settings, self._board, self._overrides = settings, board, overrides
        self._live = board.domains() if live is None else live
        self._opening = set() if opening is None else opening
        self._opening -= self._live
        self._stored = self._live | catalogue.domains()
        self._names = {domain_key(name): name for name in (*sorted(self._stored), *self._opening)}
        self._names |= {domain_key(name): name for name in _winners(self._live, board)}
        self._names[SHARED_DOMAIN] = SHARED_DOMAIN

    def named(self, name: str) -> str:
        """The domain that a user means by it."""
        return name if name in self._stored else self._names.get(domain_key(name), name)

    def admit(self, record: Record) -> Record | BadRecordError:
        """The record in its domain, which is opened if there is room."""
        routed = self.route(record)
        if routed.domain == SHARED_DOMAIN != record.domain and self._settings.domain_overflow == "refuse":
            return BadRecordError(
                "too_many_domains",
                f'There are already {self._settings.max_domains} domains. Use one of them as "domain", '
                "or raise --max-domains.",
            )
        if routed.domain not in self._live:
            self._live.add(routed.domain)
            self._opening.add(routed.domain)
            self._names[domain_key(routed.domain)] = routed.domain
        return routed

    def route(self, record: Record) -> Record:
        """As `admit` would place it now."""
        return in_domain(record, self.domain_of(record))

    def domain_of(self, record: Listing | Label) -> str:
        name = self._name(record)
        return self._names.get(domain_key(name)) or (name if self._has_room(name) else SHARED_DOMAIN)

    def covers(self, domain: str, record: Listing | Label | None) -> bool:
        """Whether the record is the domain's, or will be. All that have no other may be in the shared one."""
        if record is None:
            return False
        key = domain_key(self._name(record))
        return domain_key(domain) in (
            key,
            domain_key(record.domain),
            key if key in self._names else SHARED_DOMAIN,
        )

    def _name(self, record: Listing | Label) -> str:
        name = domain_at(record, self._settings.domain_depth)
        # The dashboard's labels name their domain, and one such as "Audio/Video" only looks like a path.
        is_plain = isinstance(record, Label) and name != record.domain and SEPARATOR not in record.domain
        is_stored = is_plain and record.domain in self._board.tallies(topics.LISTINGS_WORK)
        return record.domain if is_stored else name

    def _has_room(self, name: str) -> bool:
        """Overrides may drop a private field, so their domain is never shared."""
        taken = len(self._live) - (SHARED_DOMAIN in self._live)
        return taken < self._settings.max_domains or find_domain(name, self._overrides) in self._overrides


def _winners(live: set[str], board: Board) -> Collection[str]:
    """An earlier release, or two workers at once, may have opened two spellings. The larger takes both."""
    if len(set(map(domain_key, live))) == len(live):
        return live
    tallies = board.tallies(topics.LISTINGS_WORK), board.tallies(topics.LABELS_WORK)
    sizes = {name: sum(own[name].rows for own in tallies if name in own) for name in live}
    return choose_domains(sizes).values()


def domain_warnings(records: Mapping[str, int]) -> Iterator[str]:
    """From the live records of each domain that has any, or has a model."""
    if shared := records.get(SHARED_DOMAIN):
        yield (
            f"Past the limit on domains, {shared:,} {'record is' if shared == 1 else 'records are'} in the "
            f"shared domain '{SHARED_DOMAIN}'. For a vocabulary of their own, join categories with "
            "--domain-depth, or raise --max-domains."
        )
    for name, winner in choose_domains(records).items():
        if name != winner and SHARED_DOMAIN not in (name, winner):
            yield (
                f"'{name}' is another spelling of '{winner}', which now takes its records. "
                "Run `aspectstream replay` to move them all, and then `aspectstream domain remove` it."
            )
