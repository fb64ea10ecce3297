"""A form in Slint, which describes itself through AccessKit."""

import tempfile

import slint
from form_log import log

FORM = """
import { Button, CheckBox, ComboBox, LineEdit, Slider, VerticalBox } from "std-widgets.slint";
export component Form inherits Window {
    title: "Form";
    preferred-width: 400px;
    callback text-event(string, string);
    callback number-event(string, int);
    callback switch-event(string, bool);
    VerticalBox {
        LineEdit { accessible-label: "Name"; edited(text) => { text-event("name", text); } }
        Slider { accessible-label: "Volume"; changed(value) => { number-event("volume", value); } }
        ComboBox {
            accessible-label: "Colour";
            model: ["Red", "Green", "Blue", "Yellow"];
            selected(text) => { text-event("colour", text); }
        }
        CheckBox { text: "Subscribe"; toggled => { switch-event("subscribe", self.checked); } }
        Button { text: "Greet"; clicked => { text-event("click", self.text); } }
        Button { text: "Delete"; clicked => { text-event("click", self.text); } }
    }
}
"""

with tempfile.NamedTemporaryFile("w", suffix=".slint") as source:
    source.write(FORM)
    source.flush()
    form = slint.load_file(source.name).Form()
form.text_event = form.switch_event = log
form.number_event = lambda event, number: log(event, int(number))
form.run()
