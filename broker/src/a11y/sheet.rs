//! The cells in view of a table that is too large to list.

use aquarium_protocols::Rect;
use futures_util::future::join_all;

use super::{
    Object,
    walk::{Scope, Walk},
};

const MAX_LINES_IN_VIEW: i32 = 200;

pub(super) async fn cells_in_view(walk: &Walk, table: &Object, scope: Scope) -> Vec<Object> {
    let Some((rows, columns)) = table.table_size().await else { return Vec::new() };
    let clip = scope.clip;
    let bounds_at = async |row: i32, column: i32| walk.bounds_of(&table.cell(row, column).await?, scope).await;
    let corner = corner_in_view(table, scope, walk).await;
    let row_shows = async |row: i32| bounds_at(row, corner.1).await.is_some_and(|it| shows(it, clip));
    let column_shows = async |column: i32| bounds_at(corner.0, column).await.is_some_and(|it| shows(it, clip));
    let (rows, columns) =
        (run_around(corner.0, rows, row_shows).await, run_around(corner.1, columns, column_shows).await);
    let headers = join_all(columns.clone().map(|column| table.column_header(column))).await;
    let cells = join_all(rows.flat_map(|row| columns.clone().map(move |column| table.cell(row, column)))).await;
    headers.into_iter().chain(cells).flatten().collect()
}

fn shows(bounds: Rect, clip: Rect) -> bool {
    bounds.intersection(clip).is_some()
}

/// The row and column of some cell in view.
async fn corner_in_view(table: &Object, scope: Scope, walk: &Walk) -> (i32, i32) {
    let clip = scope.clip;
    for depth in [8, clip.height / 4, clip.height / 2] {
        let point = walk
            .stage
            .in_toolkit_terms(scope.anchor, clip.origin().plus(aquarium_protocols::Point::new(clip.width / 8, depth)));
        if let Some(position) = table.position_of_cell_at(point, scope.anchor.coordinates).await {
            return position;
        }
    }
    (0, 0)
}

/// The unbroken run of lines in view that `known` is part of.
async fn run_around(known: i32, count: i32, is_in_view: impl AsyncFn(i32) -> bool) -> std::ops::Range<i32> {
    let reach = async |direction: i32| {
        let (mut inside, mut outside) = (0, MAX_LINES_IN_VIEW);
        while outside - inside > 1 {
            let middle = (inside + outside) / 2;
            let line = known.saturating_add(direction * middle);
            *(if (0..count).contains(&line) && is_in_view(line).await { &mut inside } else { &mut outside }) = middle;
        }
        inside
    };
    let (before, after) = tokio::join!(reach(-1), reach(1));
    known - before..known.saturating_add(after + 1).min(count)
}
