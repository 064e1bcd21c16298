//! The contents of a stored map: a list of tagged sections. A reader skips the sections that it
//! doesn't know.

use std::sync::Arc;

use glam::{DAffine3, I64Vec3};

use super::bricks::{mask, read_brick, write_brick};
use super::reader::Reader;
use super::{StoreError, StoredMap, detail, walking};
use crate::bake::{BakedMap, Climb, Detail, Facet, FacetChunk, Facets, FloorSamples};
use crate::voxel::{BitGrid, Brick, Chunk, Dimensions, Table};

type Tag = [u8; 4];
const HEAD: Tag = *b"HEAD";
const SOLID: Tag = *b"SOLI";
const FACETS: Tag = *b"FACE";
const SOURCES: Tag = *b"SRCE";
const CLIMB: Tag = *b"CLMB";
const TREADS: Tag = *b"TRED";
const LINKS: Tag = *b"LINK";
const JUMP_HEIGHT: Tag = *b"JUMP";
const LEVEL: Tag = *b"LEVL";
const POLYGONS: Tag = *b"POLY";
const CUBES: Tag = *b"CUBE";

pub fn write(stored: &StoredMap) -> Vec<u8> {
    let (solid, facets) = (stored.map.solid(), stored.map.facets());
    let mut out = Vec::new();
    write_section(&mut out, HEAD, |out| {
        let size = solid.dimensions().size().to_array();
        out.extend(size.map(i32::to_le_bytes).as_flattened());
        let anchor = stored.anchor_from_map.to_cols_array();
        out.extend(anchor.map(f64::to_le_bytes).as_flattened());
        out.extend(stored.settings.to_le_bytes());
    });
    write_section(&mut out, SOLID, |out| {
        write_chunks(out, solid.chunks(), write_solid)
    });
    write_section(&mut out, FACETS, |out| {
        write_chunks(out, facets.chunks(), write_facets)
    });
    let polygons = stored.map.detail();
    if !polygons.is_empty() {
        write_section(&mut out, POLYGONS, |out| {
            write_chunks(out, polygons.chunks(), detail::write)
        });
        write_section(&mut out, CUBES, |out| {
            write_chunks(out, polygons.marked_cubes().chunks(), write_solid)
        });
    }
    if stored.map.has_sources() {
        write_section(&mut out, SOURCES, |_| {});
    }
    if stored.map.climb() != default_climb(&stored.anchor_from_map) {
        write_section(&mut out, CLIMB, |out| {
            walking::write_climb(out, stored.map.climb())
        });
    }
    if let Some(floor_samples) = stored.map.floor_samples() {
        write_section(&mut out, TREADS, |out| {
            write_chunks(out, floor_samples.chunks(), walking::write_floor_samples)
        });
    }
    if stored.map.links().rules.makes_any() {
        write_section(&mut out, LINKS, |out| {
            walking::write_links(out, stored.map.links())
        });
    }
    let jump_height = stored.map.links().rules.jump_height;
    if jump_height > 0.0 {
        write_section(&mut out, JUMP_HEIGHT, |out| {
            out.extend(jump_height.to_le_bytes())
        });
    }
    if let Some(level) = stored.level {
        write_section(&mut out, LEVEL, |out| out.extend(level.to_le_bytes()));
    }
    out
}

pub fn read(version: u32, contents: &[u8]) -> Result<StoredMap, StoreError> {
    let mut reader = Reader(contents);
    let mut found = [None; 11];
    while !reader.is_empty() {
        let (tag, length) = (reader.array::<4>()?, reader.u32()?);
        let section = reader.take(length as usize)?;
        if let Some(known) = [
            HEAD,
            SOLID,
            FACETS,
            SOURCES,
            CLIMB,
            TREADS,
            LINKS,
            LEVEL,
            POLYGONS,
            CUBES,
            JUMP_HEIGHT,
        ]
        .iter()
        .position(|known| *known == tag)
            && found[known].replace(section).is_some()
        {
            return Err(StoreError::Damaged("a section appears twice"));
        }
    }
    let [
        Some(head),
        Some(solid),
        facets,
        sources,
        climb,
        floor_samples,
        links,
        level,
        polygons,
        cubes,
        jump_height,
    ] = found
    else {
        return Err(StoreError::Damaged("a section is missing"));
    };
    let (dimensions, anchor_from_map, settings) = read_head(Reader(head))?;
    let chunks = dimensions.coarser(Chunk::SHIFT);
    let solid = read_chunks(solid, chunks, |reader, index| {
        read_solid(reader, dimensions, index)
    })?;
    let facets = read_chunks(facets.unwrap_or_default(), chunks, |reader, _| {
        read_facets(reader)
    })?;
    let polygons = read_chunks(polygons.unwrap_or_default(), chunks, |reader, _| {
        detail::read(reader)
    })?;
    let cubes = read_chunks(cubes.unwrap_or_default(), chunks, |reader, index| {
        read_solid(reader, dimensions, index)
    })?;
    let climb = climb
        .map(|section| walking::read_climb(Reader(section)))
        .transpose()?;
    let floor_samples = floor_samples
        .map(|section| {
            read_chunks(section, chunks, |reader, _| {
                walking::read_floor_samples(reader)
            })
        })
        .transpose()?;
    let jump_height = jump_height.map_or(Ok(0.0), |section| Reader(section).f32())?;
    let links = links
        .map(|section| walking::read_links(Reader(section), jump_height, dimensions))
        .transpose()?;
    let map = BakedMap::new(
        BitGrid::from_chunks(dimensions, solid),
        Facets::from_chunks(dimensions, facets),
    )
    .with_detail(Detail::new(
        Table::from_entries(chunks, polygons),
        BitGrid::from_chunks(dimensions, cubes),
    ))
    .with_floors(
        floor_samples.map(|floor_samples| FloorSamples::from_chunks(dimensions, floor_samples)),
        climb.unwrap_or_else(|| default_climb(&anchor_from_map)),
    )
    .with_links(links.unwrap_or_default());
    Ok(StoredMap {
        map: Arc::new(map.with_sources(sources.is_some())),
        anchor_from_map,
        settings,
        is_from_version_1: version == 1,
        level: level.map(|section| Reader(section).u32()).transpose()?,
    })
}

fn default_climb(anchor_from_map: &DAffine3) -> Climb {
    Climb::default_for(anchor_from_map.matrix3.x_axis.length())
}

fn write_section(out: &mut Vec<u8>, tag: Tag, write_body: impl FnOnce(&mut Vec<u8>)) {
    out.extend(tag);
    out.extend([0; 4]);
    let start = out.len();
    write_body(out);
    let length = (out.len() - start) as u32;
    out[start - 4..start].copy_from_slice(&length.to_le_bytes());
}

fn read_head(mut reader: Reader) -> Result<(Dimensions, DAffine3, u32), StoreError> {
    let size = I64Vec3::new(
        reader.u32()?.into(),
        reader.u32()?.into(),
        reader.u32()?.into(),
    );
    let dimensions = Dimensions::new(size)
        .map_err(|_| StoreError::Damaged("its dimensions are beyond the limits"))?;
    let mut columns = [0.0; 12];
    for value in &mut columns {
        *value = f64::from_bits(reader.u64()?);
    }
    let anchor = DAffine3::from_cols_array(&columns);
    if !(anchor.is_finite() && anchor.matrix3.determinant().is_normal()) {
        return Err(StoreError::Damaged(
            "its transform is not finite, or is flat",
        ));
    }
    Ok((dimensions, anchor, reader.u32()?))
}

fn write_chunks<T>(out: &mut Vec<u8>, chunks: &Table<T>, write: fn(&mut Vec<u8>, &T)) {
    for (index, chunk) in chunks.iter() {
        out.extend((index as u32).to_le_bytes());
        write(out, chunk);
    }
}

fn read_chunks<T>(
    section: &[u8],
    dimensions: Dimensions,
    read: impl Fn(&mut Reader, usize) -> Result<Option<Arc<T>>, StoreError>,
) -> Result<Vec<Option<Arc<T>>>, StoreError> {
    let mut reader = Reader(section);
    let mut chunks = vec![None; dimensions.count() as usize];
    let mut next = 0;
    while !reader.is_empty() {
        let index = reader.u32()? as usize;
        if !(next..chunks.len()).contains(&index) {
            return Err(StoreError::Damaged(
                "a chunk is out of order, or outside the map",
            ));
        }
        chunks[index] = read(&mut reader, index)?;
        next = index + 1;
    }
    Ok(chunks)
}

fn write_solid(out: &mut Vec<u8>, chunk: &Chunk) {
    let full = match chunk.is_full() {
        true => Brick::FULL,
        false => mask(|index| chunk.brick(Brick::coords(index)).is_full()),
    };
    let mixed = *chunk.occupied() & !full;
    write_brick(out, &full);
    write_brick(out, &mixed);
    mixed
        .ones()
        .for_each(|at| write_brick(out, chunk.brick(at)));
}

fn read_solid(
    reader: &mut Reader,
    dimensions: Dimensions,
    index: usize,
) -> Result<Option<Arc<Chunk>>, StoreError> {
    let (full, mixed) = (read_brick(reader)?, read_brick(reader)?);
    if !(full & mixed).is_empty() {
        return Err(StoreError::Damaged("a brick is both full and mixed"));
    }
    let mut bricks = Reader(reader.take(mixed.count() as usize * size_of::<Brick>())?);
    let at = dimensions.coarser(Chunk::SHIFT).coords(index);
    let at_border = !dimensions.contains((at + 1) * Chunk::SIDE - 1);
    let mut outside = false;
    let chunk = Chunk::pack(|place| {
        let brick = match (full.get(place), mixed.get(place)) {
            (true, _) => Brick::FULL,
            (_, true) => read_brick(&mut bricks).unwrap_or_default(),
            _ => return Brick::EMPTY,
        };
        outside |= at_border && !(brick & !BitGrid::inside(dimensions, at * 8 + place)).is_empty();
        brick
    });
    if outside {
        return Err(StoreError::Damaged("a blocked voxel is outside the map"));
    }
    Ok(chunk)
}

fn write_facets(out: &mut Vec<u8>, chunk: &FacetChunk) {
    let occupied = mask(|index| !chunk.brick(index).is_empty());
    write_brick(out, &occupied);
    let lists = || occupied.ones().map(|at| chunk.brick(Brick::index(at)));
    out.extend(lists().map(|facets| facets.len() as u8));
    lists()
        .flatten()
        .for_each(|facet| out.extend(facet.to_bytes()));
}

fn read_facets(reader: &mut Reader) -> Result<Option<Arc<FacetChunk>>, StoreError> {
    let occupied = read_brick(reader)?;
    let mut lists: [&[[u8; Facet::BYTES]]; 512] = [&[]; 512];
    for (at, &count) in occupied.ones().zip(reader.take(occupied.count() as usize)?) {
        if usize::from(count) > FacetChunk::MAX_PER_BRICK {
            return Err(StoreError::Damaged("a brick has too many facets"));
        }
        lists[Brick::index(at)] = reader
            .take(usize::from(count) * Facet::BYTES)?
            .as_chunks()
            .0;
    }
    let facets = |index: usize| lists[index].iter().copied().map(Facet::from_bytes);
    if (0..512).flat_map(facets).any(|facet| facet.is_none()) {
        return Err(StoreError::Damaged("a facet is malformed"));
    }
    Ok(FacetChunk::pack(|index| facets(index).flatten()))
}
