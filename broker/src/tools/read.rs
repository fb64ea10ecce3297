//! Reading the text of an element, of a range or of the selection, with its formulas or its formats.

use aquarium_elements::{
    Found, Gap, Reach, sheet, target,
    text::{self, WholeText},
    untold,
};
use aquarium_engine::{
    Actor, Look, actions,
    actions::Spot,
    observe::{Selected, Target},
    widgets,
};
use aquarium_protocols::{
    Code, Error, Result,
    answer::Coverage,
    cells::{ALL_ROWS, CellRange},
    element::Format,
    limits::MAX_ANSWER_TEXT_BYTES,
    role::Role,
    selector::Step,
    text::prefix,
    tools::element::{ElementText, Read},
};

use super::{Context, Done, pointer::spot_of};
use crate::base::secrets;

const PAGE_BYTES: usize = MAX_ANSWER_TEXT_BYTES - 300;
const UNTOLD_FORMAT: &str = "the app does not tell the format of some of the text";

/// A name alone means a field and not its label, even while only the label is in view.
async fn element(look: &Look<'_>, named: &Target<'_>) -> Result<Found> {
    let found = look.finder().find(named).await?;
    let is_by_name = |it: &Step| it.role.is_none() && it.by.is_none() && it.index.is_none() && it.filters.is_empty();
    let is_by_name =
        matches!(named, Target::Selector(selector, _) if matches!(&selector.0[..], [it] if is_by_name(it)));
    if !is_by_name || found.role != Role::Label || !target::may_be_a_label(&found) || found.tree.is_whole() {
        return Ok(found);
    }
    Ok(look.finder().control_named_by(&found).await?.unwrap_or(found))
}

/// With no spot, a whole window.
async fn subject(look: &Look<'_>, spot: Option<Spot<'_>>, args: &Read) -> Result<Found> {
    let Some(spot) = spot else {
        let window = look.trees().window_to_read(args.place.window.as_deref()).await?;
        return Ok(look.required_elements(&window, Reach::Everything).await?.root());
    };
    let aim = match spot {
        Spot::Element(target) => return element(look, &target).await,
        Spot::Point(point) | Spot::InWindow(_, point) => look.witness().aim_at(point).await?,
    };
    let drawn = match &aim.window {
        Some(window) => look.pixels().drawn_at(window, aim.point).await?,
        None => None,
    };
    drawn.or(aim.element).ok_or_else(|| match &aim.window {
        Some(window) => look.pixels().no_tree(window),
        None => {
            let hint = "Take a screenshot to see what is where.";
            Error::new(Code::ElementNotFound, format!("no window is at {}", aim.point), hint)
        }
    })
}

pub async fn read(context: &Context<'_>, args: &Read) -> Result<Done<ElementText>> {
    let spot = if args.place.is_given() { Some(spot_of(context, &args.place).await?) } else { None };
    text_at(context.actor, spot, args).await
}

/// The cells that a read is about, if it is about any.
async fn range_in(look: &Look<'_>, node: &Found, args: &Read) -> Result<Option<CellRange>> {
    let sheet = sheet::in_tree(&node.tree).filter(|it| node.is_or_contains(it) || it.contains(node));
    let is_in_text = node.tree.focused().is_some_and(|it| matches!(it.role, Role::Textbox | Role::Paragraph));
    if let Some(range) = &args.range {
        return CellRange::parse(range).map(Some);
    }
    if let Some(place) = sheet::place_of(node).filter(|_| args.formulas || args.formats) {
        return Ok(Some(CellRange::of_cell(place)));
    }
    if let Some(sheet) = sheet.as_ref().filter(|_| args.selection && !is_in_text) {
        let Some(Selected::Range(range)) = look.elements().selected_cells(sheet).await? else {
            return Err(Error::new(Code::ActionNotSupported, "the selected cells are no one range", "Give range."));
        };
        return Ok(Some(range));
    }
    if args.formulas || (args.formats && sheet.is_some() && !args.selection) {
        let message = format!("{} is no cell or range of a spreadsheet", node.label());
        return Err(Error::invalid(message, "Give range, as in A1:D9."));
    }
    let has_row_numbers = node.is_table || node.descendants().any(|it| it.row_number.is_some());
    let has_far_rows =
        node.gap == Some(Gap::FarRows) && has_row_numbers && !node.is_sheet() && !args.selection && !args.formats;
    Ok(has_far_rows.then_some(CellRange { rows: ALL_ROWS, columns: None }))
}

async fn contents(
    actor: &Actor<'_>,
    node: Found,
    range: Option<&CellRange>,
    args: &Read,
) -> Result<(Found, WholeText, Vec<Format>)> {
    let elements = actor.elements();
    let Some(range) = range else {
        let whole = match node.role {
            _ if args.selection => elements.selected_text(&node).await?,
            Role::Terminal => actions::scroll::with_scrollback(actor, &node).await?,
            _ => elements.whole_text(&node).await?,
        };
        let formats = if args.formats { elements.formats(&node, args.selection).await? } else { Vec::new() };
        return Ok((node, whole, formats));
    };
    let mut rows = actor.tables().read_range(&node, range).await?;
    if args.formulas {
        rows = Box::pin(widgets::with_formulas(actor, rows)).await?;
    }
    let formats = match rows.of_sheet() {
        _ if !args.formats => Vec::new(),
        Some(cells) => elements.cell_formats(&rows.table, &cells).await?,
        None => {
            let message = "only a spreadsheet tells the formats of a range";
            return Err(Error::new(
                Code::ActionNotSupported,
                message,
                "Give the table or one cell as the target, with no range.",
            ));
        }
    };
    Ok((rows.table.clone(), rows.text(), formats))
}

pub(super) async fn text_at(actor: &Actor<'_>, spot: Option<Spot<'_>>, args: &Read) -> Result<Done<ElementText>> {
    actor.trees().read_details();
    actor.trees().read_texts();
    actor.pages().sync_front().await?;
    let named = if let Some(Spot::Element(target)) = &spot { widgets::range_of(actor, target).await? } else { None };
    let (node, range, lacks_the_rest) = match named {
        Some((table, range)) => (table, Some(range), None),
        None => {
            let (node, lacks_the_rest) = actor.elements().with_all_inside(subject(actor, spot, args).await?).await?;
            let range = range_in(actor, &node, args).await?;
            (node, range, lacks_the_rest)
        }
    };
    let (node, whole, formats) = contents(actor, node, range.as_ref(), args).await?;
    let undescribed = if node.parent.is_none() { actor.pixels().left_out(&node.tree).await } else { None };
    let doubt = whole.doubt.or(lacks_the_rest.map(Gap::reason)).or(undescribed.as_deref());
    let is_over_it = |dialog: &Found| node.contains(dialog) && (node.role == Role::Document || node.parent.is_none());
    let doubt = doubt.or(untold::dialog_hiding_its_page(&node.tree).filter(is_over_it).map(|_| untold::BEHIND_DIALOG));
    let doubt = doubt.or(text::untold_in(&node)
        .filter(|_| !args.selection && !args.formats && range.is_none_or(|it| it.rows == ALL_ROWS)));
    let doubt = doubt.or(formats.iter().any(|it| it.size.is_none() && it.font.is_none()).then_some(UNTOLD_FORMAT));
    let offset = args.offset.unwrap_or(0);
    // Masked before it is cut, which may be in the middle of a secret.
    let from_offset = |text: &str| secrets::masked(text).chars().skip(offset).collect::<String>();
    // A secret may lie across several runs.
    let all: String = formats.iter().map(|it| &*it.text).collect();
    let has_secret = secrets::masked(&all) != all;
    let formats: Vec<Format> =
        formats.into_iter().map(|it| if has_secret { Format { text: "…".into(), ..it } } else { it }).collect();
    let text = from_offset(&whole.text);
    let runs = args.formats.then(|| from_offset(&formats.iter().map(Format::to_string).collect::<Vec<_>>().join("\n")));
    let told = runs.as_ref().unwrap_or(&text);
    let shown = prefix(told, PAGE_BYTES).to_owned();
    let element = actor.refs().show(&node);
    let note = if shown.len() < told.len() {
        Some(format!("(cut here: go on with offset {})", offset + shown.chars().count()))
    } else if node.is_from_pixels() && doubt != Some(Gap::OnlyPixels.reason()) {
        Some("(read from pixels)".into())
    } else {
        (shown.is_empty() && doubt.is_none())
            .then(|| format!("({element} has no {})", if args.selection { "selection" } else { "text" }))
    };
    let data =
        ElementText { text, formats: args.formats.then_some(formats), element, coverage: Coverage::unless(doubt) };
    Ok(Done::new(data, shown).with_lines(note).with_lines(doubt.map(|doubt| format!("(incomplete: {doubt})"))))
}
