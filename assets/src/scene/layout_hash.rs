//! Tells whether a packed column can be read as a component. Columns hold no field names, so each
//! is stored with a hash of the layout that wrote it.

use filbert_ecs::ComponentInfo;
use filbert_ecs::reflect::Shape;
use xxhash_rust::xxh3::xxh3_64;

/// Whether a column that was stored with this hash has the layout that the component has now.
pub(super) fn has_layout(info: &ComponentInfo, stored: u64) -> bool {
    let now = layout_hash(info);
    stored == now
        || FIRST_RELEASE.contains(&(info.name(), stored, now))
        // A game's own component, in a pack from the first release.
        || stored == xxh3_64(format!("{:?}", info.shape()).as_bytes())
}

/// A hash of all that decides a component's bytes in a column: its fields' names, order and types.
/// Labels, tooltips, ranges and offsets are left out, so that changing one keeps packs readable.
pub(super) fn layout_hash(info: &ComponentInfo) -> u64 {
    hash_of(info.shape())
}

fn hash_of(shape: Option<&Shape>) -> u64 {
    xxh3_64(shape.map(Shape::fingerprint).unwrap_or_default().as_bytes())
}

/// The first release stored a hash of a shape's whole `Debug` text, which includes its tooltips.
/// For each of that release's components, this has its name, that hash, and its [`layout_hash`]
/// then. Old packs therefore stay readable when a doc comment is reworded. The list never changes.
const FIRST_RELEASE: &[(&str, u64, u64)] = &[
    ("AmbientLight", 0x7244_9064_5d55_f5d3, 0x3f3d_d906_70bf_405e),
    ("AudioListener", 0xd102_5fcc_91f7_c099, 0xbf56_c637_a219_4526),
    ("AudioSource", 0x8d40_fe58_2105_ffad, 0xbb56_1bc3_2670_be9f),
    ("BoxCollider", 0x4942_1c45_e30a_b72f, 0x33eb_341f_248c_6204),
    ("Camera", 0x488e_b5e9_6bcb_2a19, 0xac70_cf1c_5b49_2a3d),
    ("CapsuleCollider", 0x25f9_3ab3_e66c_07dc, 0xa3e0_ce36_88d1_1508),
    ("ChainCollider", 0x5093_dae9_01d4_736a, 0x5771_a8ad_dd91_0a69),
    ("Circle", 0x162b_d4c7_52f7_9dc9, 0x4256_fcf2_d13a_341b),
    ("CircleCollider", 0xdb26_6753_afae_b873, 0x24f2_cc3d_42f1_cd22),
    ("CollisionLayers", 0xdb3e_3264_f6f9_89d8, 0x582f_006d_a673_86d3),
    ("DirectionalLight", 0x9556_1d2b_3ee3_edde, 0x40a7_522d_8966_c770),
    ("DistanceJoint", 0xeb8d_8aaa_4d3c_28a0, 0xacf9_1d44_eacf_e6df),
    ("Inactive", 0xa5a6_ecd1_86de_cd36, 0xbf56_c637_a219_4526),
    ("Line", 0xac2a_c145_a4ce_dd3f, 0xf301_248b_73ec_d7d0),
    ("MapProperties", 0x52c2_a91a_6de2_dc0a, 0x85de_c805_bad8_b4d2),
    ("MeshRenderer", 0x4e79_dfc0_348d_1707, 0x64b2_6dc1_9fe6_6cc2),
    ("Name", 0xea79_b5ab_a6fd_c1bb, 0x826f_81d3_512e_3e7b),
    ("OneWay", 0x1531_5a4a_2203_4306, 0xb016_7b3e_3b70_ddb2),
    ("Orbit", 0x8a88_4e94_7211_ae46, 0x897a_f8c7_4a8a_7139),
    ("ParticleEmitter", 0xebf6_ea7a_a473_1d82, 0xe36c_2abd_ff8d_b41d),
    ("Persistent", 0x24a0_d1c9_f16a_5a01, 0xbf56_c637_a219_4526),
    ("PointLight", 0x3191_6828_35fa_bb29, 0x5eca_bf24_aaca_25cd),
    ("PolygonCollider", 0x469c_c88e_2806_3d78, 0x9367_3693_7273_2075),
    ("PostProcessing", 0x48ef_afdc_0e89_4630, 0x72af_f5b3_4549_e635),
    ("PrismaticJoint", 0x8919_25c1_54a4_9303, 0x2eb1_b3cd_ce32_891b),
    ("Rectangle", 0xce0d_8643_04ee_4034, 0xe5b0_097a_89f0_4bf8),
    ("RenderLayer", 0x48a4_d9f8_3a75_7b61, 0x7208_d427_466b_88c7),
    ("RevoluteJoint", 0x42cb_10d3_63ce_2b2c, 0x9687_2b48_fc2b_cde1),
    ("RigidBody", 0xc15e_0514_2705_64fc, 0x758b_4cf6_1db4_1d3b),
    ("Scripts", 0xf67c_9185_f736_13b1, 0xb7ca_948c_687e_3da9),
    ("Sensor", 0x8cc8_f0a4_e04f_4a69, 0xbf56_c637_a219_4526),
    ("SpotLight", 0x7360_16c3_e53c_4628, 0x823b_c9b3_9fbc_4cb9),
    ("Sprite", 0xb920_103c_e434_01bd, 0x4b9b_bcf2_64c1_9620),
    ("SpriteAnimation", 0x1b35_2bd2_e9e4_7c77, 0x98ad_77c8_28a4_fd21),
    ("SpriteMaterial", 0x2180_3cbe_9a77_060e, 0x95de_28e9_03c3_92b8),
    ("Terrain", 0x41f3_ec48_7b81_f55c, 0xe7de_2584_c1f0_ccf3),
    ("Text", 0x3ce4_cd74_400f_6bc3, 0x271c_a82c_b22d_d840),
    ("TileLayer", 0xc1b7_de6e_23c4_9ddc, 0x766c_c03c_9945_57eb),
    ("Transform", 0x9090_4a8b_bd08_1f9e, 0x2d77_b687_84e1_4a74),
    ("Tweens", 0x2715_ae03_a199_0ac5, 0x8cc6_b9dd_3ac7_5d62),
    ("UiButton", 0x280c_2e26_a08e_a256, 0x3de1_6f25_32db_d554),
    ("UiCanvas", 0xb5ab_efb6_93ea_86fa, 0x05a3_cde6_c4f1_bc41),
    ("UiImage", 0x14a5_9f24_c087_6c66, 0x094a_fb0b_a742_ded1),
    ("UiLabel", 0xfb83_18a2_f9af_b90f, 0x7b61_3206_21f7_372f),
    ("UiNode", 0x9afc_5b37_5edd_fa71, 0xd136_11fc_0c04_1e66),
    ("UiPanel", 0x2593_053d_c1ab_cec1, 0x46ee_2c57_5264_60ea),
    ("WeldJoint", 0xf724_19ad_28fa_2c0c, 0x981d_7491_4cd8_820f),
    ("WheelJoint", 0x565a_8547_bf14_cb65, 0xf160_c603_0582_5e87),
];

#[cfg(test)]
mod tests {
    use filbert_ecs::reflect::{Field, StructShape};

    use super::*;

    #[test]
    fn a_fields_name_and_type_count_but_its_tooltip_does_not() {
        let hash = |field| hash_of(Some(&Shape::Struct(StructShape::new("Ship", vec![field]))));
        let speed = Field::new("speed", Shape::F32);
        let mut documented = speed.clone();
        documented.tooltip = "Metres a second.".into();
        assert_eq!(hash(documented), hash(speed.clone()));
        assert_ne!(hash(Field::new("mass", Shape::F32)), hash(speed.clone()));
        assert_ne!(hash(Field::new("speed", Shape::F64)), hash(speed));
    }
}
