//! Saving in a browser.

use std::{io, path::Path};

use web_sys::{HtmlElement, js_sys, wasm_bindgen::JsCast};

pub(super) fn download(file: &Path, text: &str) -> io::Result<()> {
    let click_link = || {
        let link = web_sys::window()?.document()?.create_element("a").ok()?;
        let text = String::from(js_sys::encode_uri_component(text));
        link.set_attribute("href", &format!("data:application/octet-stream,{text}")).ok()?;
        link.set_attribute("download", file.file_name()?.to_str()?).ok()?;
        link.unchecked_into::<HtmlElement>().click();
        Some(())
    };
    click_link().ok_or_else(|| io::Error::other("the page cannot start a download"))
}
