//! Screenshots of the screen, a window, an element or a region.

use aquarium_compositor::Pixels;
use aquarium_elements::{Reach, outline::is_blank_cell};
use aquarium_engine::{
    not_actionable,
    observe::{Target, windows},
};
use aquarium_protocols::{
    Error, Rect, Result,
    element::Element,
    tools::screen::{Captured, Screenshot},
    window::WindowInfo,
};

use super::{Context, Done};
use crate::base::picture::{
    self, Shot, annotate,
    encode::{EncodeOptions, encode_at},
};

const MAX_MARKS: usize = 150;

async fn of_window(context: &Context<'_>, window: &WindowInfo) -> Result<Pixels> {
    let captured = context.session.screen.capture_window(window.id).await?;
    captured.ok_or_else(|| windows::not_found(&format!("{} has closed", window.label()), &[]))
}

pub(super) fn cropped(pixels: &Pixels, area: Rect) -> Option<Pixels> {
    let area = area.intersection(pixels.area)?;
    let left = (area.x - pixels.area.x) as usize * 4;
    let rows = pixels.bytes.chunks_exact(pixels.area.width as usize * 4).skip((area.y - pixels.area.y) as usize);
    Some(Pixels {
        area,
        bytes: rows
            .take(area.height as usize)
            .flat_map(|row| &row[left..left + area.width as usize * 4])
            .copied()
            .collect(),
    })
}

async fn capture(context: &Context<'_>, args: &Screenshot) -> Result<(Pixels, Option<WindowInfo>)> {
    let session = context.session;
    if let Some(target) = &args.target {
        let node = context.actor.finder().find(&Target::parse(target, args.window.as_deref())?).await?;
        let pixels = of_window(context, node.window()).await?;
        let pixels = node.visible.and_then(|area| cropped(&pixels, area));
        let hidden =
            || not_actionable(&node, "is not on screen", "Bring it into view first: agent_perform with scroll_to.");
        return Ok((pixels.ok_or_else(hidden)?, Some(node.window().clone())));
    }
    if let Some(wanted) = &args.window {
        let window = context.actor.desktop().named_or_focused(Some(wanted)).await?;
        return Ok((of_window(context, &window).await?, Some(window)));
    }
    let screen = session.spec.screen();
    let asked =
        if let Some(&[x, y, width, height]) = args.region.as_deref() { Rect::new(x, y, width, height) } else { screen };
    let outside =
        || Error::invalid(format!("the region {asked} is outside the screen"), format!("The screen is {screen}."));
    let area = asked.intersection(screen).ok_or_else(outside)?;
    Ok((session.screen.capture_area(area).await?, None))
}

/// The controls that show in the picture, with where each is.
async fn marks(context: &Context<'_>, area: Rect, window: Option<&WindowInfo>) -> Result<Vec<(Element, Rect)>> {
    let session = context.session;
    let windows =
        if let Some(window) = window { vec![window.clone()] } else { context.actor.desktop().windows().await? };
    let mut controls = Vec::new();
    for window in &windows {
        let Some(tree) = context.actor.pixels().or_tree(window, Reach::InView).await? else { continue };
        let listed =
            tree.all().skip(1).filter(|it| (it.role.is_control() && !is_blank_cell(it)) || it.is_from_pixels());
        controls.extend(listed.filter_map(|node| Some((node.visible?.intersection(area)?, node))));
    }
    let centres: Vec<_> = controls.iter().map(|(visible, _)| visible.centre()).collect();
    let hits = context.actor.desktop().hits(centres).await?;
    let shown = controls.into_iter().zip(hits).filter(|((_, node), hit)| {
        hit.is_some_and(
            |hit| if hit.window == Some(node.window().id) { hit.popup == node.popup } else { window.is_some() },
        )
    });
    Ok(shown.take(MAX_MARKS).map(|((visible, node), _)| (session.engine.refs.show(&node), visible)).collect())
}

pub async fn take(context: &Context<'_>, args: &Screenshot) -> Result<Done<Captured>> {
    let session = context.session;
    let (mut pixels, window) = capture(context, args).await?;
    let (area, zoom) = (pixels.area, session.spec.scale.round() as i32);
    let mut marks = if args.marks { marks(context, area, window.as_ref()).await? } else { Vec::new() };
    for target in args.mark.iter().take(MAX_MARKS) {
        let node = context.actor.finder().find(&Target::parse(target, args.window.as_deref())?).await?;
        let outside = || not_actionable(&node, "is not in the picture", "Scroll to it, or leave it out.");
        marks.push((
            session.engine.refs.show(&node),
            node.visible.and_then(|it| it.intersection(area)).ok_or_else(outside)?,
        ));
    }
    for (element, bounds) in &marks {
        annotate::mark(&mut pixels, *bounds, &format!("e{}", element.reference.number), zoom);
    }
    if args.pointer {
        annotate::pointer(&mut pixels, context.actor.desktop().state().await?.pointer, zoom);
    }
    let options = EncodeOptions {
        format: args.format,
        max_width: args.max_width.map(|it| it as u32),
        must_fit_client: context.caller.fit_pictures,
    };
    let factor = args.factor;
    let encoded =
        tokio::task::spawn_blocking(move || encode_at(&pixels, factor, options)).await.map_err(Error::internal)??;
    let (width, height) = (encoded.width, encoded.height);
    let path =
        args.name.as_ref().map(|name| picture::save_named(&session.spec.name, name, &encoded.picture)).transpose()?;
    let shot = Shot { area, width, height, window: window.map(|window| (window.id, window.bounds.origin())) };
    let image = session.screenshots.borrow_mut().add(shot, encoded.was_shrunk_unasked);

    let image_scale = f64::from(width) / f64::from(area.width);
    let mut lines = vec![format!("screenshot {image}, {width}x{height}")];
    let how = [(area != session.spec.screen(), "cropped"), (image_scale != 1.0, "shrunk")];
    let how: Vec<&str> = how.into_iter().filter(|(holds, _)| *holds).map(|(_, word)| word).collect();
    if !how.is_empty() {
        let how = how.join(" and ");
        lines.push(format!("{how} from {area} on screen: to use its pixels as x and y, give image: \"{image}\""));
    }
    let path = path.map(|path| path.display().to_string());
    lines.extend(path.as_ref().map(|path| format!("saved as {path}")));
    lines.extend(marks.iter().map(|(element, _)| element.to_string()));
    let marks = (args.marks || !args.mark.is_empty()).then(|| marks.into_iter().map(|(element, _)| element).collect());
    let captured = Captured { image, width, height, origin: area.origin(), image_scale, path, marks };
    Ok(Done::new(captured, lines.join("\n")).with_picture(Some(encoded.picture)))
}
