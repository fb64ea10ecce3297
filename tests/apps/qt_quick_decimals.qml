// A spin box that holds hundredths, and a button in a section that is folded away.
import QtQuick
import QtQuick.Controls

ApplicationWindow {
    id: window
    required property var form
    required property var colours
    required property int rows
    visible: true
    width: 300
    height: 200

    Column {
        SpinBox {
            Accessible.name: "Weight"
            editable: true
            to: 10000
            value: 150
            validator: DoubleValidator {}
            textFromValue: value => (value / 100).toFixed(2)
            valueFromText: text => Math.round(parseFloat(text) * 100)
            onValueChanged: window.form.log("hundredths", value)
        }
        Item {
            clip: true
            width: 200
            height: 0.1
            Button { y: 10; text: "Inner"; onClicked: window.form.log("click", text) }
        }
    }
}
