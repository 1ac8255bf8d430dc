//! Scaling an image.
//!
//! Each texel is the mean of exactly the area that it covers. So nothing rings, nothing bleeds between the cells of an
//! atlas, and it does not matter whether the texture repeats.

use image::{DynamicImage, ImageBuffer, Rgba, RgbaImage};

use super::texels::Encoding;
use super::{Alpha, Progress, Usage, alpha};
use crate::problem::Problem;

/// Returns the largest size of the same shape that has no side longer than `most`.
pub(crate) fn fit((width, height): (u32, u32), most: u32) -> (u32, u32) {
    let (longest, most) = (u64::from(width.max(height)), u64::from(most));
    if longest <= most {
        return (width, height);
    }
    let scale = |side: u32| ((u64::from(side) * most + longest / 2) / longest).max(1) as u32;
    (scale(width), scale(height))
}

/// Returns the image at another size. It keeps 16 bits.
pub(crate) fn resize(
    image: DynamicImage,
    (width, height): (u32, u32),
    usage: Usage,
    progress: Progress<'_>,
) -> Result<DynamicImage, Problem> {
    let from = (image.width(), image.height());
    if usage.is_nearest {
        return Ok(image.resize_exact(width, height, image::imageops::Nearest));
    }
    if image.color().bytes_per_pixel() > image.color().channel_count() {
        let stored: Vec<_> = image.into_rgba16().iter().flat_map(|value| value.to_le_bytes()).collect();
        let stored =
            average(&Encoding::new(usage.texel_kind(), 4, true), &stored, from, (width, height), progress)?;
        let values = stored.as_chunks().0.iter().copied().map(u16::from_le_bytes).collect::<Vec<_>>();
        return Ok(ImageBuffer::<Rgba<u16>, _>::from_raw(width, height, values)
            .expect("it has that size")
            .into());
    }
    let image = image.into_rgba8();
    let mut resized = resize_rgba(&image, (width, height), usage, progress)?;
    if let Alpha::Mask(cutoff) = usage.alpha {
        alpha::set_coverage(&mut resized, cutoff, alpha::coverage(&image, cutoff));
    }
    Ok(resized.into())
}

/// Returns `top` and every smaller level, down to one texel. Each is made from the rounded one before it, which takes
/// a third of the memory, and loses far less than block compression does.
pub(crate) fn with_mipmaps(
    top: RgbaImage,
    usage: Usage,
    progress: Progress<'_>,
) -> Result<Vec<RgbaImage>, Problem> {
    let (mut levels, mut progress) = (vec![top], progress.part(0.75));
    while let Some(last) = levels.last().filter(|last| last.dimensions() != (1, 1)) {
        let half = ((last.width() / 2).max(1), (last.height() / 2).max(1));
        levels.push(resize_rgba(last, half, usage, progress)?);
        progress = progress.part(0.25);
    }
    if let Alpha::Mask(cutoff) = usage.alpha {
        let coverage = alpha::coverage(&levels[0], cutoff);
        levels[1..].iter_mut().for_each(|level| alpha::set_coverage(level, cutoff, coverage));
    }
    Ok(levels)
}

fn resize_rgba(
    image: &RgbaImage,
    to: (u32, u32),
    usage: Usage,
    progress: Progress<'_>,
) -> Result<RgbaImage, Problem> {
    let stored =
        average(&Encoding::new(usage.texel_kind(), 4, false), image, image.dimensions(), to, progress)?;
    Ok(RgbaImage::from_raw(to.0, to.1, stored).expect("it has that size"))
}

fn average(
    encoding: &Encoding,
    stored: &[u8],
    from: (u32, u32),
    to: (u32, u32),
    progress: Progress<'_>,
) -> Result<Vec<u8>, Problem> {
    let size = encoding.texel_size();
    let columns: Vec<Vec<_>> = (0..to.0).map(|column| shares(from.0, to.0, column).collect()).collect();
    let strips = progress.strips(to.1 as usize, |rows| {
        let mut strip = Vec::with_capacity(rows.len() * columns.len() * size);
        for row in rows {
            let mut sums = vec![[0.0; 4]; from.0 as usize];
            for (source, share) in shares(from.1, to.1, row as u32) {
                for (sum, texel) in
                    sums.iter_mut().zip(stored[source * from.0 as usize * size..].chunks(size))
                {
                    *sum = add(*sum, encoding.read(texel), share);
                }
            }
            for column in &columns {
                let mean =
                    column.iter().fold([0.0; 4], |sum, &(source, share)| add(sum, sums[source], share));
                encoding.write(mean, &mut strip);
            }
        }
        strip
    })?;
    Ok(strips.concat())
}

fn add(sum: [f32; 4], texel: [f32; 4], share: f32) -> [f32; 4] {
    std::array::from_fn(|channel| sum[channel] + texel[channel] * share)
}

/// The texels of a side of `from` that texel `at` of a side of `to` covers, each with its share.
fn shares(from: u32, to: u32, at: u32) -> impl Iterator<Item = (usize, f32)> {
    let (from, to) = (u64::from(from), u64::from(to));
    let (start, end) = (u64::from(at) * from, u64::from(at + 1) * from);
    (start / to..end.div_ceil(to)).map(move |source| {
        let overlap = end.min((source + 1) * to) - start.max(source * to);
        (source as usize, overlap as f32 / from as f32)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::task::Monitor;
    use crate::texture::Role;

    #[track_caller]
    fn check(usage: Usage, row: &[[u8; 4]], expected: &[[u8; 4]]) {
        let image = RgbaImage::from_raw(row.len() as u32, 1, row.concat()).unwrap();
        let resized =
            resize(image.into(), (expected.len() as u32, 1), usage, Progress::new(&Monitor::default()));
        assert_eq!(resized.unwrap().into_rgba8().as_chunks().0, expected);
    }

    #[test]
    fn each_usage_has_its_own_mean() {
        let row = [[0, 0, 255, 0], [255; 4]];
        check(Usage::new(Role::Color, Alpha::Independent), &row, &[[188, 188, 255, 128]]);
        check(Usage::new(Role::Color, Alpha::Blend), &row, &[[255, 255, 255, 128]]);
        check(Usage::new(Role::Data, Alpha::Independent), &row, &[[128, 128, 255, 128]]);
        let slopes = [[218, 128, 218, 255], [37, 128, 218, 255]];
        check(Usage::new(Role::Normal, Alpha::Independent), &slopes, &[[128, 128, 255, 255]]);
        check(Usage { is_nearest: true, ..Usage::new(Role::Color, Alpha::Blend) }, &row, &[[255; 4]]);
    }

    #[test]
    fn a_texel_is_shared_by_those_that_cover_it() {
        check(Usage::new(Role::Data, Alpha::Independent), &[[0; 4], [90; 4], [180; 4]], &[[30; 4], [150; 4]]);
        check(Usage::new(Role::Data, Alpha::Independent), &[[0; 4], [90; 4]], &[[0; 4], [45; 4], [90; 4]]);
    }

    #[test]
    fn a_size_keeps_its_shape() {
        assert_eq!(
            [(1500, 1000), (10, 4000), (7, 9)].map(|size| fit(size, 100)),
            [(100, 67), (1, 100), (7, 9)]
        );
    }

    #[test]
    fn thin_leaves_cover_as_much_in_a_smaller_level() {
        // Three texels in four are solid, in a quarter of the rows.
        let is_solid = |x: u32, y: u32| y < 4 && (x * y).is_multiple_of(2);
        let leaves =
            RgbaImage::from_fn(16, 16, |x, y| Rgba([0, 255, 0, if is_solid(x, y) { 255 } else { 0 }]));
        let cover = |alpha| {
            let levels = with_mipmaps(
                leaves.clone(),
                Usage::new(Role::Color, alpha),
                Progress::new(&Monitor::default()),
            );
            alpha::coverage(&levels.unwrap()[1], 200)
        };
        assert_eq!([cover(Alpha::Blend), cover(Alpha::Mask(200))], [0.0, 0.25]);
    }
}
