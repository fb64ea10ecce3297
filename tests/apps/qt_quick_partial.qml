// Lists that make only some of their 500 rows, and one that has made all of its three. A button picks each.
import QtQuick
import QtQuick.Controls

ApplicationWindow {
    id: window
    required property var form
    required property var colours
    required property int rows
    visible: true
    width: 420
    height: 420

    component List: ListView {
        id: list
        required property string name
        anchors { fill: parent; topMargin: 60; bottomMargin: 60; rightMargin: 100 }
        clip: true
        model: 500
        delegate: ItemDelegate { required property int index; text: `${list.name} ${index + 1}`; width: 300; height: 36 }
    }
    Component { id: bare; List { name: "Bare" } }
    Component { id: uncached; List { name: "Uncached"; cacheBuffer: 0; ScrollBar.vertical: ScrollBar {} } }
    Component { id: cached; List { name: "Cached"; cacheBuffer: 1000; ScrollBar.vertical: ScrollBar {} } }
    Component { id: tight; List { name: "Tight"; cacheBuffer: 0 } }
    Component { id: few; List { name: "Few"; model: 3; ScrollBar.vertical: ScrollBar {} } }
    Loader { id: shown; anchors.fill: parent }
    Row {
        Repeater {
            model: [["Bare", bare], ["Uncached", uncached], ["Cached", cached], ["Tight", tight], ["Few", few]]
            Button { required property var modelData; width: 80; text: modelData[0]; onClicked: shown.sourceComponent = modelData[1] }
        }
    }
    Label { y: 380; text: "Words below the list" }
}
