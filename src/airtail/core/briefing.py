"""What a result says: a few answers and a verdict for any reader, and details for the analyst."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

MOST_ANSWERS, MOST_WORDS = 5, 35
SECONDARY = "Some of the rules rest on secondary sources, which the notes on data quality name."


class Finding(str):
    """A sentence or two. `evidence` is the name of the report's figure or table that shows it, or empty."""

    evidence: str

    def __new__(cls, text: str, evidence: str = "") -> Finding:
        finding = super().__new__(cls, text)
        finding.evidence = evidence
        return finding


@dataclass(frozen=True)
class Briefing:
    scope: str
    answers: Sequence[Finding]
    verdict: str = ""
    details: Sequence[str] = ()

    @classmethod
    def of(
        cls,
        scope: str,
        answers: Iterable[tuple[str, Iterable[str]]],
        verdict: Iterable[str],
        details: Iterable[str] = (),
    ) -> Briefing:
        """From sentences, one a string. Each answer comes after its evidence, with what matters most first.

        Its first sentence is the finding, and the second too if both can be read in a breath. An answer with
        more to say, or that comes after the fifth, stands whole among the details.
        """
        findings: list[Finding] = []
        in_full = []
        for evidence, sentences in answers:
            said = _distinct(sentences)
            room = 2 if len(" ".join(said[:2]).split()) <= MOST_WORDS else 1
            told = said[:room] if len(findings) < MOST_ANSWERS else []
            if told:
                findings.append(Finding(" ".join(told), evidence))
            if told != said:
                in_full.append(" ".join(said))
        return cls(scope, findings, " ".join(_distinct(verdict)), _distinct([*in_full, *details]))


def _distinct(sentences: Iterable[str]) -> list[str]:
    return list(filter(None, dict.fromkeys(map(str.strip, sentences))))
