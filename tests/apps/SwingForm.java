import java.awt.*;
import java.nio.file.*;
import javax.swing.*;
import javax.swing.event.*;
import javax.swing.text.JTextComponent;

/** The test form in Swing. Run it with `java SwingForm.java`. */
public class SwingForm {
    static void log(String event, Object value) {
        String json = value instanceof String text ? '"' + text.replace("\n", "\\n") + '"' : value.toString();
        try {
            Files.writeString(Path.of(System.getenv("FORM_LOG")), "[\"" + event + "\", " + json + "]\n",
                StandardOpenOption.CREATE, StandardOpenOption.APPEND);
        } catch (java.io.IOException cause) {
            throw new RuntimeException(cause);
        }
    }

    static <T extends JTextComponent> T logged(String event, T field) {
        field.getDocument().addDocumentListener(new DocumentListener() {
            public void insertUpdate(DocumentEvent change) { log(event, field.getText()); }
            public void removeUpdate(DocumentEvent change) { log(event, field.getText()); }
            public void changedUpdate(DocumentEvent change) {}
        });
        return field;
    }

    static JButton button(String label) {
        JButton button = new JButton(label);
        button.addActionListener(event -> log("click", label));
        return button;
    }

    static <T extends JComponent> T withItems(T menu, String... labels) {
        for (String label : labels) {
            JMenuItem item = new JMenuItem(label);
            item.addActionListener(event -> log("menu", label));
            menu.add(item);
        }
        return menu;
    }

    static void ask(JFrame window) {
        JTextField amount = logged("amount", new JTextField());
        amount.getAccessibleContext().setAccessibleName("Amount");
        int answer = JOptionPane.showConfirmDialog(window, amount, "Confirm", JOptionPane.YES_NO_OPTION);
        log("dialog", answer == JOptionPane.YES_OPTION ? "Yes" : "No");
    }

    static void addField(JPanel grid, String name, JComponent field) {
        JLabel label = new JLabel(name);
        label.setLabelFor(field);
        grid.add(label);
        grid.add(field);
    }

    static void open() {
        JFrame window = new JFrame("Form");
        JMenu file = withItems(new JMenu("File"), "New");
        file.add(withItems(new JMenu("Export"), "As Text", "As HTML", "As PDF"));
        window.setJMenuBar(new JMenuBar());
        window.getJMenuBar().add(withItems(file, "Erase All"));

        JSlider volume = new JSlider(0, 100, 0);
        volume.addChangeListener(event -> log("volume", volume.getValue()));
        JComboBox<String> colour = new JComboBox<>(new String[] {"Red", "Green", "Blue", "Yellow"});
        colour.addActionListener(event -> log("colour", colour.getSelectedItem()));
        JCheckBox subscribe = new JCheckBox("Subscribe");
        subscribe.addItemListener(event -> log("subscribe", subscribe.isSelected()));
        JButton ask = new JButton("Ask"), options = button("Options"), locked = button("Locked");
        ask.addActionListener(event -> ask(window));
        options.setComponentPopupMenu(withItems(new JPopupMenu(), "First", "Second", "Third"));
        locked.setEnabled(false);

        JPanel grid = new JPanel(new GridLayout(0, 2, 6, 6));
        addField(grid, "Name", logged("name", new JTextField()));
        addField(grid, "Password", logged("password", new JPasswordField()));
        addField(grid, "Notes", logged("notes", new JTextArea()));
        addField(grid, "Volume", volume);
        addField(grid, "Colour", colour);
        for (JComponent control : new JComponent[] {subscribe, button("Greet"), ask, options, locked, button("Delete")}) {
            grid.add(control);
        }
        JPanel rows = new JPanel(new GridLayout(0, 1));
        for (int number = 1; number <= 60; number++) {
            rows.add(button("Row " + number));
        }
        window.add(grid, BorderLayout.CENTER);
        window.add(new JScrollPane(rows), BorderLayout.EAST);
        window.setSize(720, 480);
        window.setDefaultCloseOperation(JFrame.EXIT_ON_CLOSE);
        window.setVisible(true);
    }

    public static void main(String[] arguments) {
        SwingUtilities.invokeLater(SwingForm::open);
    }
}
