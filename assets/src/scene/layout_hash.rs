//! Tells whether a packed column can be read as a component. Columns hold no field names, so each
//! is stored with a hash of the layout that wrote it.

use filbert_ecs::ComponentInfo;
use filbert_ecs::reflect::{Field, Shape};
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
    let mut text = String::new();
    shape.inspect(|shape| describe(shape, &mut text));
    xxh3_64(text.as_bytes())
}

/// Packs hold hashes of this text, so it must never change.
fn describe(shape: &Shape, text: &mut String) {
    let mut wrap = |name: &str, inner| {
        text.extend([name, "<"]);
        describe(inner, text);
        text.push('>');
    };
    match shape {
        Shape::Option(inner) => wrap("Option", inner),
        Shape::List(item) => wrap("List", item),
        Shape::Array(item, length) => wrap(&format!("Array{length}"), item),
        Shape::Struct(it) => describe_fields(&it.name, &it.fields, text),
        Shape::Enum(it) => {
            text.extend([&it.name, "("]);
            it.variants.iter().for_each(|it| describe_fields(&it.name, &it.fields, text));
            text.push(')');
        }
        leaf => text.push_str(&format!("{leaf:?}")),
    }
}

fn describe_fields(owner: &str, fields: &[Field], text: &mut String) {
    text.extend([owner, "{"]);
    for field in fields {
        text.extend([&field.name, ":"]);
        describe(&field.shape, text);
        text.push(',');
    }
    text.push('}');
}

/// The first release stored a hash of a shape's whole `Debug` text, which includes its tooltips.
/// For each of that release's components, this has its name, that hash, and its [`layout_hash`]
/// then. Old packs therefore stay readable when a doc comment is reworded. The list never changes.
const FIRST_RELEASE: &[(&str, u64, u64)] = &[
    ("AmbientLight", 0x7244_9064_5d55_f5d3, 0x31d7_e176_d225_e56a),
    ("AudioListener", 0xd102_5fcc_91f7_c099, 0x1aeb_03ca_350a_1719),
    ("AudioSource", 0x8d40_fe58_2105_ffad, 0x3884_175e_313b_bbb5),
    ("BoxCollider", 0x4942_1c45_e30a_b72f, 0x8cc5_287c_c75f_af1c),
    ("Camera", 0x488e_b5e9_6bcb_2a19, 0x750e_be84_594e_ada4),
    ("CapsuleCollider", 0x25f9_3ab3_e66c_07dc, 0x806c_e478_6375_b74d),
    ("ChainCollider", 0x5093_dae9_01d4_736a, 0xb772_c44c_00af_b959),
    ("Circle", 0x162b_d4c7_52f7_9dc9, 0xde2b_6b5b_ad97_6792),
    ("CircleCollider", 0xdb26_6753_afae_b873, 0x2662_1db1_1d35_40f0),
    ("CollisionLayers", 0xdb3e_3264_f6f9_89d8, 0xda36_6b48_8ede_591c),
    ("DirectionalLight", 0x9556_1d2b_3ee3_edde, 0x99e1_e7d3_2b88_d14c),
    ("DistanceJoint", 0xeb8d_8aaa_4d3c_28a0, 0x9b92_61e9_a633_694c),
    ("Inactive", 0xa5a6_ecd1_86de_cd36, 0xe940_abcb_1bf7_ea7c),
    ("Line", 0xac2a_c145_a4ce_dd3f, 0x711b_233e_20df_de8c),
    ("MapProperties", 0x52c2_a91a_6de2_dc0a, 0x494c_6c20_9fe0_5372),
    ("MeshRenderer", 0x4e79_dfc0_348d_1707, 0x5c7b_4e91_18b2_3b0f),
    ("Name", 0xea79_b5ab_a6fd_c1bb, 0x826f_81d3_512e_3e7b),
    ("OneWay", 0x1531_5a4a_2203_4306, 0x3aa0_51e3_5747_803d),
    ("Orbit", 0x8a88_4e94_7211_ae46, 0x524d_66df_9897_5dd6),
    ("ParticleEmitter", 0xebf6_ea7a_a473_1d82, 0xf900_71b8_b1b0_bc55),
    ("Persistent", 0x24a0_d1c9_f16a_5a01, 0x640e_fed5_91ab_6dcd),
    ("PointLight", 0x3191_6828_35fa_bb29, 0x8741_3378_3569_618f),
    ("PolygonCollider", 0x469c_c88e_2806_3d78, 0x1c34_d611_3554_0d76),
    ("PostProcessing", 0x48ef_afdc_0e89_4630, 0x8848_3cfa_c9a9_e16f),
    ("PrismaticJoint", 0x8919_25c1_54a4_9303, 0xaabe_c574_5f5b_6ea3),
    ("Rectangle", 0xce0d_8643_04ee_4034, 0x4182_2072_daf7_e631),
    ("RenderLayer", 0x48a4_d9f8_3a75_7b61, 0x37fd_077c_7231_eeab),
    ("RevoluteJoint", 0x42cb_10d3_63ce_2b2c, 0x5bab_ce33_92c8_ccaa),
    ("RigidBody", 0xc15e_0514_2705_64fc, 0xf366_d8bd_7fe6_6eb0),
    ("Scripts", 0xf67c_9185_f736_13b1, 0x3e13_b6b1_9e2e_c090),
    ("Sensor", 0x8cc8_f0a4_e04f_4a69, 0xd517_32a7_876d_1f7a),
    ("SpotLight", 0x7360_16c3_e53c_4628, 0x3898_ccc2_4cae_6e7c),
    ("Sprite", 0xb920_103c_e434_01bd, 0x62eb_fc3b_616d_8174),
    ("SpriteAnimation", 0x1b35_2bd2_e9e4_7c77, 0xf14f_6280_0374_27a8),
    ("SpriteMaterial", 0x2180_3cbe_9a77_060e, 0x2e65_f209_b08d_8d82),
    ("Terrain", 0x41f3_ec48_7b81_f55c, 0x04ac_6e18_1cb5_dd44),
    ("Text", 0x3ce4_cd74_400f_6bc3, 0x9177_0ff8_1aac_0126),
    ("TileLayer", 0xc1b7_de6e_23c4_9ddc, 0x47f8_0ddf_0f5e_08f3),
    ("Transform", 0x9090_4a8b_bd08_1f9e, 0x78e1_529b_5b5f_ab90),
    ("Tweens", 0x2715_ae03_a199_0ac5, 0xa6d7_76ef_463e_7a77),
    ("UiButton", 0x280c_2e26_a08e_a256, 0xbffc_c445_0a08_0408),
    ("UiCanvas", 0xb5ab_efb6_93ea_86fa, 0x6919_8be1_6917_08e8),
    ("UiImage", 0x14a5_9f24_c087_6c66, 0x2655_4937_40fa_77a2),
    ("UiLabel", 0xfb83_18a2_f9af_b90f, 0x39cf_3f63_8c93_0f50),
    ("UiNode", 0x9afc_5b37_5edd_fa71, 0x11f2_83d4_53ce_ef18),
    ("UiPanel", 0x2593_053d_c1ab_cec1, 0x2794_32d1_b19e_156d),
    ("WeldJoint", 0xf724_19ad_28fa_2c0c, 0x82f6_8530_952e_4c58),
    ("WheelJoint", 0x565a_8547_bf14_cb65, 0xddaf_1ea2_a8d6_7a00),
];

#[cfg(test)]
mod tests {
    use filbert_ecs::reflect::StructShape;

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
