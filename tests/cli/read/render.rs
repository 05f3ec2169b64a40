use serde_json::json;

use super::yard;
use crate::sandbox::{Ran, Sandbox};

/// The rows of a picture of `level.hpk`.
fn render(sandbox: &Sandbox, options: &str) -> Vec<Vec<[u8; 3]>> {
    sandbox.run(&format!("render level.hpk -o out.png {options}")).exits(0);
    let mut reader = png::Decoder::new(std::io::Cursor::new(sandbox.read("out.png"))).read_info().unwrap();
    let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
    let width = reader.next_frame(&mut bytes).unwrap().width as usize;
    bytes.as_chunks().0.chunks(width).map(<[_]>::to_vec).collect()
}

fn brightness(pixel: [u8; 3]) -> u32 {
    pixel.into_iter().map(u32::from).sum()
}

#[test]
fn a_plan_shows_each_kind_in_its_place_with_its_shadow() {
    let sandbox = Sandbox::with_level(&yard());
    let rows = render(&sandbox, "--view top --size 160x100");
    assert_eq!((rows[0].len(), rows.len()), (160, 100));
    // The floor's 20 m fill 94 pixels.
    let at = |x: f64, z: f64| rows[(50.0 + z * 4.7) as usize][(80.0 + x * 4.7) as usize];
    let ([box_red, _, box_blue], [hull_red, _, hull_blue]) = (at(4.1, 0.0), at(-5.0, 0.0));
    assert!(box_blue > box_red + 60 && hull_red > hull_blue + 60);
    assert!(brightness(at(9.7, 9.7)) > 450 && brightness(at(10.5, 0.0)) < 150);
    assert!(brightness(at(5.3, -0.4)) + 100 < brightness(at(8.0, 0.0)));

    let veiled = render(&sandbox, "--view top --size 160x100 --triggers");
    assert!(veiled[74][80][2] + 15 < rows[74][80][2]);
    assert_eq!(veiled[20][80], rows[20][80]);
}

#[test]
fn a_cut_takes_off_the_roof_and_its_shadow() {
    let mut roofed = yard();
    roofed["bodies"].as_array_mut().unwrap().push(json!({"name": "Z", "shape": "floor", "translation": [0, 9, 0]}));
    let view = "--eye 0,30,1 --target 0,0,0 --size 32x32 --color material";
    let open = render(&Sandbox::with_level(&yard()), view).concat();
    let cut = render(&Sandbox::with_level(&roofed), &format!("{view} --cut 5")).concat();
    assert!(open.iter().zip(&cut).all(|(&open, &cut)| brightness(open).abs_diff(brightness(cut)) < 20));
}

#[test]
fn threads_and_distance_from_the_origin_do_not_change_the_picture() {
    let picture = |offset: f64, threads: &str| {
        let mut level = yard();
        level["bodies"][0]["translation"] = json!([0, 0, 0]);
        for body in level["bodies"].as_array_mut().unwrap() {
            body["translation"][0] = json!(body["translation"][0].as_f64().unwrap() + offset);
        }
        let sandbox = Sandbox::with_level(&level);
        let mut command = sandbox.command("render level.hpk -o out.png --size 48x32 --color body");
        Ran::of(command.env("RAYON_NUM_THREADS", threads)).exits(0);
        sandbox.read("out.png")
    };
    assert_eq!(picture(100.0, "1"), picture(100.0 + 4_194_304.0, "5"));
}

#[test]
fn an_empty_level_is_a_backdrop_and_bad_options_are_wrong_usage() {
    let sandbox = Sandbox::with_level(&json!({}));
    assert!(render(&sandbox, "--size 8x8").concat().into_iter().all(|pixel| brightness(pixel) < 160));
    for options in ["--size 0x9", "--size 99999x9", "--view nan,0", "--zoom 0", "--eye 1,2", "--eye 0,0,0"] {
        sandbox.run(&format!("render level.hpk -o out.png {options}")).exits(2);
    }
}
