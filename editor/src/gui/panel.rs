//! The window of a panel, with a button that closes it.

use imgui::{Window, WindowToken};

use super::Gui;

type Builder<'ui, 'a> = Window<'ui, 'a, &'static str>;

impl Gui {
    /// Begins the window of the [`Panel`](crate::Panel) with this title. Widgets go into it until
    /// the token is dropped. `None` means that the window is hidden, and need not be drawn.
    pub fn panel(&self, title: &'static str) -> Option<WindowToken<'_>> {
        self.panel_with(title, |window| window)
    }

    pub(crate) fn panel_with<'ui>(
        &'ui self,
        title: &'static str,
        configure: impl for<'a> FnOnce(Builder<'ui, 'a>) -> Builder<'ui, 'a>,
    ) -> Option<WindowToken<'ui>> {
        let mut is_open = true;
        let token = configure(self.window(title)).opened(&mut is_open).begin();
        if token.is_some() {
            self.mark(format_args!("tab/{title}"));
        }
        if !is_open {
            self.closed_panel.set(Some(title));
        }
        token
    }

    pub(crate) fn take_closed_panel(&self) -> Option<&'static str> {
        self.closed_panel.take()
    }
}
