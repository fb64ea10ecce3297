// A long list that hands its items from row to row, beside a form that has all its labels before its fields.
import QtQuick
import QtQuick.Controls

ApplicationWindow {
    id: window
    required property var form
    required property var colours
    required property int rows
    visible: true
    width: 620
    height: 300

    // Its actions do nothing.
    component Tick: CheckBox {
        onToggled: window.form.log("tick", text)
        Accessible.onPressAction: {}
        Accessible.onToggleAction: {}
    }

    ScrollView {
        width: 260
        height: 300
        ListView {
            id: list
            clip: true
            reuseItems: true
            model: ListModel { Component.onCompleted: { for (let number = 1; number <= 500; number++) append({ number }) } }
            delegate: ItemDelegate {
                id: row
                required property int number
                width: 240
                height: 36
                onClicked: window.form.log("row", words.text)
                Label { id: words; x: 8; y: 10; width: 140; text: `Row ${row.number}` }
                Button { x: 160; y: 4; width: 70; height: 28; text: "Pick"; onClicked: window.form.log("pick", row.number) }
            }
        }
    }
    Button { x: 300; y: 250; text: "Next page"; onClicked: list.contentY += 36 * 30 }
    Button { x: 420; y: 250; text: "Filter"; onClicked: { list.model.remove(6, 494); list.model.remove(1, 4) } }
    Item {
        x: 300
        width: 300
        height: 240
        Accessible.role: Accessible.Form
        Label { y: 12; text: "<b><u>Q</u>&amp;A:</b>" }
        Repeater { model: 14; Button { required property int index; x: index % 7 * 40; y: index < 7 ? 60 : 100; width: 36; text: index } }
        Label { Accessible.role: Accessible.Heading; width: 300; height: 240 }
        Tick { y: 140; text: "Free" }
        Tick { y: 180; text: "Covered" }
        Label { y: 180; width: 200; height: 30; text: "Words over it" }
        RadioButton { x: 210; y: 140; text: "Small"; checked: true }
        RadioButton { x: 900; y: 140; text: "Large"; onToggled: window.form.log("size", text) }
        TextField { x: 80; y: 6; width: 200; onTextEdited: window.form.log("answer", text) }
    }
}
