"""The custom properties by which the styles follow the look. page.css holds those of the usual one."""

from gpexplore.plots.chart.palette import INK, MUTED, PAPER, Look

SIDEBAR_WIDTH = 292


def page_style(look: Look) -> str:
    """The style of the document's root."""
    dark = {
        "--accent": "#8fbbe8", "--on-accent": "#0f1722", "--ink": look.color(INK), "--muted": look.color(MUTED),
        "--paper": look.color(PAPER), "--desk": "#0f1722", "--edge": "#2d3b4d", "--tint": "#223247",
        "--bad": "#ffb4ab", "--bad-tint": "#3d1f1f", "--caution": "#f0c674", "--caution-tint": "#382e16",
        "color-scheme": "dark",
    }  # fmt: skip
    wrapping = {"--row-wrap": "wrap", "--card-width": "410px", "--wrapped-height": f"{200 * look.scale:.0f}px"}
    rules = {
        **(dark if look.dark else {}),
        **(wrapping if look.large else {}),
        "--scale": look.scale,
        "--sidebar-width": f"{SIDEBAR_WIDTH * (1 + look.scale) / 2:.0f}px",
    }
    return "; ".join(f"{name}: {value}" for name, value in rules.items())
