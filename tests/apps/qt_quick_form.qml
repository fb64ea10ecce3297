import QtQuick
import QtQuick.Controls
import QtQuick.Layouts

ApplicationWindow {
    id: window
    required property var form
    required property var colours
    required property int rows
    visible: true
    width: 720
    height: 520

    component Command: MenuItem { onTriggered: window.form.log("menu", text) }
    component Logged: Button { onClicked: window.form.log("click", text) }

    menuBar: MenuBar {
        Menu {
            title: "&File"
            Command { text: "New" }
            Menu {
                title: "Export"
                Command { text: "As Text" }
                Command { text: "As HTML" }
                Command { text: "As PDF" }
            }
            Command { text: "Erase All" }
        }
    }

    RowLayout {
        anchors.fill: parent
        GridLayout {
            columns: 3
            Label { text: "Name" }
            TextField { Accessible.name: "Name"; Layout.columnSpan: 2; onTextEdited: form.log("name", text) }
            Label { text: "Password" }
            TextField {
                Accessible.name: "Password"
                Layout.columnSpan: 2
                echoMode: TextInput.Password
                onTextEdited: form.log("password", text)
            }
            Label { text: "Notes" }
            TextArea {
                Accessible.name: "Notes"
                Layout.columnSpan: 2
                Layout.preferredHeight: 70
                Layout.fillWidth: true
                onTextChanged: form.log("notes", text)
            }
            Label { text: "Volume" }
            Slider { Accessible.name: "Volume"; Layout.columnSpan: 2; to: 100; stepSize: 1; onValueChanged: form.log("volume", Math.round(value)) }
            Label { text: "Colour" }
            ComboBox { Accessible.name: "Colour"; Layout.columnSpan: 2; model: window.colours; onActivated: form.log("colour", currentText) }
            CheckBox { text: "Subscribe"; onToggled: form.log("subscribe", checked) }
            Logged { text: "Greet" }
            Button { text: "Ask"; onClicked: dialog.open() }
            Logged {
                text: "Options"
                TapHandler { acceptedButtons: Qt.RightButton; onTapped: context.popup() }
            }
            Logged { text: "Locked"; enabled: false }
            Logged { text: "Delete" }
        }
        ScrollView {
            Layout.preferredWidth: 180
            Layout.preferredHeight: 300
            clip: true
            Column {
                Repeater {
                    model: window.rows
                    delegate: Logged { required property int index; text: `Row ${index + 1}`; width: 160 }
                }
            }
        }
    }

    Menu {
        id: context
        Command { text: "First" }
        Command { text: "Second" }
        Command { text: "Third" }
    }

    Dialog {
        id: dialog
        title: "Confirm"
        modal: true
        anchors.centerIn: parent
        standardButtons: Dialog.Yes | Dialog.No
        onAccepted: form.log("dialog", "Yes")
        onRejected: form.log("dialog", "No")
        TextField { Accessible.name: "Amount"; onTextEdited: form.log("amount", text) }
    }
}
