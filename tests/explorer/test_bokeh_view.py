from bokeh.models import CustomAction
from bokeh.plotting import figure

from explorer.widgets.bokeh_view import BokehView


def test_a_page_can_select_but_cannot_have_a_file_read_as_an_icon(tmp_path):
    private = tmp_path / "private.svg"
    private.write_text("<svg/>")
    tool = CustomAction()
    plot = figure(tools=[tool])
    selected = plot.scatter([1, 2], [3, 4]).data_source.selected
    view, icon = BokehView(plot), tool.icon

    def change(model, attr, new):
        event = {"kind": "ModelChanged", "model": {"id": model.id}, "attr": attr, "new": new}
        view._handle_custom_msg({"kind": "patch", "patch": {"events": [event]}}, [])

    made = {"type": "object", "name": "CustomAction", "id": "new"}
    made["attributes"] = {"icon": str(private)}
    change(tool, "icon", str(private))
    change(plot.toolbar, "tools", [made])
    change(selected, "indices", [1])
    change(selected, "indices", [made])
    assert (plot.tools, tool.icon, selected.indices) == ([tool], icon, [1])
