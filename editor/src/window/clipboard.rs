//! The desktop's clipboard, for imgui's text fields.

pub(super) struct SystemClipboard(arboard::Clipboard);

impl SystemClipboard {
    pub fn connect() -> Result<Self, arboard::Error> {
        arboard::Clipboard::new().map(Self)
    }
}

impl imgui::ClipboardBackend for SystemClipboard {
    fn get(&mut self) -> Option<String> {
        // imgui takes a C string, and its wrapper aborts on a NUL.
        self.0.get_text().ok().map(|text| text.replace('\0', ""))
    }

    fn set(&mut self, text: &str) {
        if let Err(error) = self.0.set_text(text) {
            log::warn!("cannot copy to the clipboard: {error}");
        }
    }
}
