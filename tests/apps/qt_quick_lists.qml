// Three kinds of list, each of which cuts a row in two. Words are drawn where their hidden rows claim to be.
import QtQuick
import QtQuick.Controls

ApplicationWindow {
    id: window
    required property var form
    required property var colours
    required property int rows
    visible: true
    width: 620
    height: 420

    component Entry: Button {
        required property int index
        required property string list
        text: `${list} ${index + 1}`
        width: 180
        height: 30
        onClicked: window.form.log("click", text)
    }
    component List: ListView {
        y: 80
        width: 180
        height: 256
        clip: true
        model: window.rows
    }

    Label { x: 60; y: 55; text: "Words above the first list, above the second, and above the third one as well" }
    ScrollView {
        id: pane
        x: 10
        y: 80
        width: 180
        height: 256
        Column { Repeater { model: window.rows; delegate: Entry { list: "Pane" } } }
    }
    Connections {
        target: pane.contentItem
        function onMovingChanged() { window.form.log("moving", pane.contentItem.moving) }
        function onContentYChanged() { window.form.log("scrolled", Math.round(pane.contentItem.contentY)) }
    }
    List { x: 210; delegate: Entry { list: "Bar" } ScrollBar.vertical: ScrollBar {} }
    List { x: 410; delegate: Entry { list: "Bare" } }
    Label { x: 60; y: 356; text: "Words below the first list, below the second, and below the third one as well" }
}
