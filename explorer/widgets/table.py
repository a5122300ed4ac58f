"""A worded table as HTML, with every cell kept as text."""

from html import escape

from explorer.report.tables import Table


def table_html(table: Table, titled: bool = True) -> str:
    title = f"<h4>{escape(table.title)}</h4>" * titled
    rows = table.readable().to_html(index=False, border=0, classes="stx-table")
    return (
        f'{title}<div class="stx-scroll" tabindex="0">{rows}</div>'
        f'<div class="stx-note">{escape(table.note)}</div>'
    )
