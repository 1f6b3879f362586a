"""Records made from their own JSON schemas, with every value at an edge of its limits."""

import math

from forecast_ledger.records import limits

FIRST, LAST = f"{limits.FIRST_YEAR}-01-01T00:00:00Z", f"{limits.LAST_YEAR}-12-31T23:59:59.999999Z"
NEAR_THE_END = f"{limits.LAST_YEAR}-12-29T00:00:00Z"
TIMES = [
    FIRST,
    "1900-01-01T00:00:00Z",
    "1970-01-01T00:00:00Z",
    "2100-01-01T00:00:00Z",
    NEAR_THE_END,
    LAST,
]
DURATIONS = ["PT0S", "PT0.000001S", "P1D", f"P{limits.DURATION_DAYS}D"]
LETTERS = ["a", "\U0001f327", '"', "="]


class Edges:
    """`known` gives the values of the fields that must fit what a study already holds.

    A field for which it gives none is left out.
    """

    def __init__(self, seeded, known):
        self._seeded, self._known = seeded, known

    def record(self, kind, *, also=()):
        """It has the required fields, those in `also`, and a few of the others."""
        schema = kind.model_json_schema()
        schema["required"] += also
        return self._value(schema, schema.get("$defs", {}))

    def _value(self, schema, definitions):
        choice = self._seeded.choice
        match schema:
            case {"$ref": reference}:
                return self._value(definitions[reference.rpartition("/")[2]], definitions)
            case {"anyOf": members} | {"oneOf": members}:
                return self._value(choice(members), definitions)
            case {"const": value}:
                return value
            case {"enum": values}:
                return choice(values)
            case {"properties": fields}:
                return {
                    name: choice(self._known[name]) if name in self._known
                    else self._value(field, definitions)
                    for name, field in fields.items()
                    if self._known.get(name, True)
                    and (name in schema.get("required", ()) or self._seeded.random() < 0.25)
                }  # fmt: skip
            case {"type": "object"}:
                member = [
                    *schema.get("patternProperties", {}).values(),
                    schema.get("additionalProperties"),
                ][0]
                count = choice([1, min(schema.get("maxProperties", 2), limits.TAGS)])
                return {f"k{n}": self._value(member, definitions) for n in range(count)}
            case {"type": "array", "items": item}:
                count = choice([schema.get("minItems", 1), 2])
                return [self._value(item, definitions) for _ in range(count)]
            case {"format": "date-time"}:
                return choice(TIMES)
            case {"type": "string", "examples": ["P1D"]}:
                return choice(DURATIONS)
            case {"type": "string"}:
                start = "https://" * schema.get("pattern", "").startswith("^http")
                return start + choice(LETTERS) * choice(
                    [1, schema.get("maxLength", 9) - len(start)]
                )
            case {"type": "integer" | "number" as kind}:
                least = schema.get("minimum", math.nextafter(schema.get("exclusiveMinimum", 0), 1))
                most = schema.get("maximum", math.nextafter(schema.get("exclusiveMaximum", 1), 0))
                return (int if kind == "integer" else float)(choice([least, most]))
            case {"type": "boolean"}:
                return choice([False, True])
        return None
