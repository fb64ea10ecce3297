//! Selecting text, and choosing files.

use std::path::PathBuf;

use aquarium_engine::{observe::Target, widgets};
use aquarium_protocols::{
    Result,
    error::json_name,
    tools::gesture::{ChooseFile, ChosenFiles, SelectText, SelectedText},
};

use super::{Context, Done};

pub async fn select_text(context: &Context<'_>, args: &SelectText) -> Result<Done<SelectedText>> {
    let (window, occurrence) = (args.window.as_deref(), args.occurrence.unwrap_or(1));
    let target = args.target.as_ref().map(|target| Target::parse(target, window)).transpose()?;
    let (node, occurrences, delivered) =
        widgets::select_text(context.actor, &args.text, (target.as_ref(), window), occurrence, args.caret).await?;
    let element = context.session.engine.refs.show(&node);
    let verb = args.caret.map_or("selected".into(), |side| format!("put the caret {}", json_name(side)));
    let text = format!("{verb} occurrence {occurrence} of {occurrences}, in {element}");
    Ok(Done::new(SelectedText { element, occurrences }, text).delivered(delivered))
}

pub async fn choose_file(context: &Context<'_>, args: &ChooseFile) -> Result<Done<ChosenFiles>> {
    let resolve = |path: &String| context.session.environment.path_of(path, context.caller.directory.as_deref());
    let whole: Vec<PathBuf> = args.paths.iter().map(resolve).collect();
    let (window, delivered) = widgets::choose_files(context.actor, &whole).await?;
    let paths: Vec<String> = whole.iter().map(|path| path.display().to_string()).collect();
    let text = format!("chose {} in {}", paths.join(", "), window.label());
    Ok(Done::new(ChosenFiles { paths, window }, text).delivered(delivered))
}
