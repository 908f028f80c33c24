"""A bar chart of the single-like rates, as SVG."""

from statistics import median

from benchmarks.figures import Figures

OURS, THEIRS = "#2563eb", "#94a3b8"
BARS = [
    ("vote", "django-vote", THEIRS),
    ("stock", "Stock Django, DRF and one Lua script", THEIRS),
    ("express", "Express and one Lua script", THEIRS),
    ("fastify", "Fastify and one Lua script", THEIRS),
    ("token", "Thumbsite: a local token", OURS),
    ("token_sync", "The same, with the sync running", OURS),
    ("service", "A service key", OURS),
    ("jwt", "A JWT from a browser", OURS),
    ("cookie", "A session cookie", OURS),
    ("returning", "A returning user's first like", OURS),
    ("new_user", "A new user's first like", OURS),
]
LEFT, WIDTH, ROW = 270, 400, 32


def chart(figures: Figures) -> str:
    """Draw a bar for each of these works that ran."""
    bars = [
        (label, colour, median(rates))
        for work, label, colour in BARS
        if (rates := figures.rates(work))
    ]
    fastest = max((rate for *_, rate in bars), default=1)
    height = ROW * (len(bars) + 2)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {LEFT + WIDTH + 80} {height}"',
        ' font-family="sans-serif" font-size="13" fill="#0f172a">',
        '<rect width="100%" height="100%" fill="#fff"/>',
        '<text x="16" y="28" font-weight="bold">Single likes a second over HTTP (median)</text>',
    ]
    for row, (label, colour, rate) in enumerate(bars):
        top, length = ROW * (row + 1.5), round(WIDTH * rate / fastest)
        parts += [
            f'<text x="{LEFT - 10}" y="{top + 16}" text-anchor="end">{label}</text>',
            f'<rect x="{LEFT}" y="{top}" width="{length}" height="22" fill="{colour}"/>',
            f'<text x="{LEFT + length + 8}" y="{top + 16}">{rate:,.0f}</text>',
        ]
    return "\n".join([*parts, "</svg>\n"])
