//! Making a camera whose values are within the ranges that glTF allows.

use std::f64::consts::{FRAC_PI_4, PI};

use super::json::{JsonBuf, object};
use crate::document::{Camera, CameraType};

/// A camera's projection, as a document or a model has it.
pub(crate) struct Projection {
    pub is_orthographic: bool,
    pub yfov: Option<f64>,
    pub aspect_ratio: Option<f64>,
    pub xmag: Option<f64>,
    pub ymag: Option<f64>,
    pub znear: Option<f64>,
    pub zfar: Option<f64>,
}

impl From<Camera<'_>> for Projection {
    fn from(camera: Camera<'_>) -> Self {
        Self {
            is_orthographic: camera.kind() == Some(CameraType::Orthographic),
            yfov: camera.yfov(),
            aspect_ratio: camera.aspect_ratio(),
            xmag: camera.xmag(),
            ymag: camera.ymag(),
            znear: camera.znear(),
            zfar: camera.zfar(),
        }
    }
}

impl Projection {
    /// Returns the item of `cameras`, and whether a value had to be changed to make it valid.
    pub fn to_json(&self) -> (JsonBuf, bool) {
        let mut is_changed = false;
        let mut valid = |value: Option<f64>, is_in_range: &dyn Fn(f64) -> bool| {
            let kept = value
                .map(|value| value as f32)
                .filter(|value| value.is_finite() && is_in_range((*value).into()));
            is_changed |= kept.is_some() != value.is_some();
            kept
        };
        let znear =
            valid(self.znear, &|near| near > 0.0 || self.is_orthographic && near == 0.0).unwrap_or(0.1);
        let zfar = valid(self.zfar, &|far| far > f64::from(znear));
        let (kind, projection) = if self.is_orthographic {
            let [xmag, ymag] = [self.xmag, self.ymag].map(|size| valid(size, &|size| size != 0.0));
            let (xmag, ymag) = (xmag.or(ymag).unwrap_or(1.0), ymag.or(xmag).unwrap_or(1.0));
            let zfar = zfar.unwrap_or((znear * 2.0).clamp(1000.0, f32::MAX));
            ("orthographic", object! { "xmag": xmag, "ymag": ymag, "zfar": zfar, "znear": znear })
        } else {
            let yfov = valid(self.yfov, &|angle| angle > 0.0 && angle < PI).unwrap_or(FRAC_PI_4 as f32);
            let ratio = valid(self.aspect_ratio, &|ratio| ratio > 0.0);
            ("perspective", object! { "aspectRatio": ratio, "yfov": yfov, "zfar": zfar, "znear": znear })
        };
        (object! { kind: projection, "type": kind }, is_changed)
    }
}
