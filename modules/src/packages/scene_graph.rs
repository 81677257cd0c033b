//! The libraries of OpenSceneGraph.

use super::Row;
use super::package::{Package, Text};

macro_rules! kits {
    ($($name:literal $header:literal),*) => {
        &[$(($name, |p| kit(p, concat!($name, "/", $header), $name, concat!($name, "d")))),*]
    };
}

#[rustfmt::skip]
pub const ROWS: &[Row] = kits![
    "OpenThreads" "Thread", "osg" "PositionAttitudeTransform", "osgAnimation" "Animation", "osgDB" "DatabasePager",
    "osgFX" "BumpMapping", "osgGA" "FlightManipulator", "osgIntrospection" "Reflection", "osgManipulator" "TrackballDragger",
    "osgParticle" "FireEffect", "osgPresentation" "SlideEventHandler", "osgProducer" "OsgSceneHandler", "osgQt" "GraphicsWindowQt",
    "osgShadow" "ShadowTexture", "osgSim" "ImpostorSprite", "osgTerrain" "Terrain", "osgText" "Text", "osgUtil" "SceneView",
    "osgViewer" "Viewer", "osgVolume" "Volume", "osgWidget" "Widget"
];

fn kit(package: Package, header: Text, release: Text, debug: Text) -> Package {
    let package = package.not_advanced().roots("@DIR OSG_DIR OSGDIR OSG_ROOT");
    package.header(header).builds(release, debug).set("@LIBRARIES", "${@LIBRARY}")
}
