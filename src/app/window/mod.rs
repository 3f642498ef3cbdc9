//! The whole window: what is open, the dialogs over it, and the commands that concern no one view.

mod leaving;
mod opening;

use std::path::{Path, PathBuf};

use egui::{Context, Panel, Ui, ViewportCommand};

use super::camera_view::{Answer, CameraDialog, CameraView};
use super::chooser::{Choice, Chooser, Purpose};
use super::export::Export;
use super::preferences::Autosave;
use super::table_view::TableView;
use super::video_view::VideoView;
use super::{Command, Shell, command, menu, notices, theme, welcome, widgets};
use crate::app::session::{History, Session, Task, Workers};
use crate::synthetic::demo;
use leaving::Closing;

#[derive(Default)]
pub enum Document {
    #[default]
    Nothing,
    Video(Box<VideoView>),
    Camera(Box<CameraView>),
    Table(Box<TableView>),
}

impl Document {
    pub fn session(&self) -> Option<&Session> {
        if let Self::Video(video) = self { Some(&video.session) } else { None }
    }

    pub fn history(&self) -> Option<&History> {
        match self {
            Self::Camera(view) => Some(&view.camera.history),
            _ => self.session().map(|session| &session.history),
        }
    }

    pub fn name(&self) -> Option<String> {
        match self {
            Self::Nothing => None,
            Self::Video(video) => Some(widgets::name_of(video.session.home())),
            Self::Camera(view) => Some(view.camera.name()),
            Self::Table(table) => Some(widgets::name_of(table.path())),
        }
    }
}

pub struct Window {
    pub(super) shell: Shell,
    pub(super) document: Document,
    /// It comes back if the video that replaces it cannot be opened, and no setting would help.
    replaced: Option<Document>,
    demo: Option<Task<PathBuf>>,
    export: Export,
    chooser: Option<Chooser>,
    camera_dialog: Option<CameraDialog>,
    shows_keys: bool,
    closing: Option<Closing>,
    /// It waits for the answer about corrections that are not saved.
    held_back: Option<Command>,
    title: String,
    autosave: Autosave,
    /// The last field, so that all tasks are cancelled before it waits for them.
    _workers: Workers,
}

impl Window {
    pub fn new(ctx: &Context, shell: Shell, input: Option<PathBuf>) -> Self {
        theme::install(ctx);
        theme::choose(ctx, shell.preferences.theme);
        ctx.set_zoom_factor(shell.preferences.scale);
        let mut window = Self {
            autosave: Autosave::new(&shell.preferences),
            shell,
            document: Document::Nothing,
            replaced: None,
            demo: None,
            export: Export::default(),
            chooser: None,
            camera_dialog: None,
            shows_keys: false,
            closing: None,
            held_back: None,
            title: String::new(),
            _workers: Workers(ctx.clone()),
        };
        input.inspect(|path| window.open(ctx, path));
        window
    }

    pub fn show(&mut self, ui: &mut Ui) {
        let ctx = &ui.ctx().clone();
        self.take_input(ctx);
        self.run_commands(ctx);
        self.follow_opening(ctx);

        Panel::top("menu").show(ui, |ui| menu::ui(ui, &mut self.shell, &self.document));
        self.export.progress_ui(ui, &mut self.shell.notices);
        self.demo.take_if(|it| widgets::progress_panel(ui, "Making the demo clip", &it.progress()));
        let mut room = ui.available_rect_before_wrap();
        match &mut self.document {
            Document::Nothing => welcome::ui(ui, &mut self.shell),
            Document::Video(video) => {
                room = video.ui(ui, &mut self.shell, self.export.is_running())
            }
            Document::Camera(view) => room = view.ui(ui, &mut self.shell),
            Document::Table(table) => table.ui(ui),
        }
        notices::ui(ctx, &mut self.shell.notices, room);
        self.dialogs_ui(ctx);
        welcome::dragging_ui(ui);

        if !self.shell.commands.is_empty() {
            self.run_commands(ctx);
            ctx.request_repaint();
        }
        self.follow_window(ctx, self.document.name());
        self.autosave.follow(ctx, &self.shell.preferences, &self.shell.folder);
    }

    fn take_input(&mut self, ctx: &Context) {
        if ctx.memory(|memory| memory.top_modal_layer().is_none()) {
            self.shell.commands.extend(command::take_pressed(ctx));
        }
        let dropped =
            ctx.input(|input| input.raw.dropped_files.first().map(|it| it.path().to_owned()));
        self.shell.commands.extend(dropped.map(|path| Command::Use(Purpose::Open, path)));
    }

    fn dialogs_ui(&mut self, ctx: &Context) {
        if let Document::Video(video) = &mut self.document {
            self.export.dialog_ui(ctx, &mut video.session, &mut self.shell);
        }
        if let Document::Camera(view) = &mut self.document {
            view.record.ui(ctx, &mut view.camera, &mut self.shell);
        }
        match self.camera_dialog.as_mut().map(|dialog| dialog.ui(ctx)) {
            None | Some(Answer::Pending) => {}
            Some(Answer::Cancelled) => self.camera_dialog = None,
            Some(Answer::Open(origin)) => {
                let view = CameraView::open(ctx, origin);
                (self.camera_dialog, self.shell.preferences.camera) = (None, view.camera.name());
                self.replace(Document::Camera(view.into()));
                ctx.request_repaint();
            }
        }
        self.shows_keys = self.shows_keys && menu::keys_ui(ctx);
        match self.chooser.as_mut().map(|chooser| chooser.ui(ctx)) {
            None | Some(Choice::Pending) => {}
            Some(Choice::Cancelled) => self.chooser = None,
            Some(Choice::Made(purpose, path)) => {
                self.chooser = None;
                self.shell.commands.push(Command::Use(purpose, path));
            }
        }
        self.closing_ui(ctx);
        self.unsaved_ui(ctx);
    }

    fn run_commands(&mut self, ctx: &Context) {
        for command in std::mem::take(&mut self.shell.commands) {
            if let Some(command) = self.unless_it_loses_work(command) {
                self.run(ctx, command);
            }
        }
    }

    fn run(&mut self, ctx: &Context, command: Command) {
        match (command, &mut self.document) {
            (Command::Use(Purpose::Open | Purpose::OpenFolder, path), _) => self.open(ctx, &path),
            (Command::Use(Purpose::ExportFolder, path), Document::Video(_)) => {
                self.export.set_folder(&path)
            }
            (Command::Choose(Purpose::SaveSettings), Document::Nothing | Document::Table(_)) => {}
            (Command::Choose(purpose), _) => {
                self.chooser = Some(Chooser::in_dialog(ctx, purpose, self.suggestion(purpose)));
            }
            (Command::TypePath, _) => {
                self.chooser = Some(Chooser::typed(Purpose::Open, Path::new("")))
            }
            (Command::OpenCamera, _) => {
                self.camera_dialog =
                    Some(CameraDialog::new(ctx, self.shell.preferences.camera.clone()))
            }
            (Command::OpenDemo, _) => self.demo = Some(Task::spawn(ctx, |_| Ok(demo::ensure()?))),
            (Command::OpenExampleTable, _) => {
                self.replace(Document::Table(TableView::example(ctx).into()))
            }
            (Command::Close, _) => self.replace(Document::Nothing),
            (Command::Quit, _) => ctx.send_viewport_cmd(ViewportCommand::Close),
            (Command::Fullscreen, _) => {
                let is_full = ctx.input(|input| input.viewport().fullscreen) == Some(true);
                ctx.send_viewport_cmd(ViewportCommand::Fullscreen(!is_full));
            }
            (Command::ShowKeys, _) => self.shows_keys = true,
            (Command::Export, Document::Video(video)) => {
                self.export.open(&video.session, &self.shell.preferences)
            }
            (Command::CopyCommandLine, Document::Video(video)) => {
                self.export.copy_command(ctx, &video.session, &mut self.shell);
            }
            (command, Document::Video(video)) => video.run(command, &mut self.shell),
            (command, Document::Camera(view)) => view.run(command, &mut self.shell),
            (command, Document::Table(table)) => table.run(ctx, &command),
            (_, Document::Nothing) => {}
        }
    }

    fn follow_window(&mut self, ctx: &Context, name: Option<String>) {
        let title = name.map_or("Backplate".into(), |name| format!("{name} – Backplate"));
        if title != self.title {
            ctx.send_viewport_cmd(ViewportCommand::Title(title.clone()));
            self.title = title;
        }
        let preferences = &mut self.shell.preferences;
        let (maximized, fullscreen) =
            ctx.input(|it| (it.viewport().maximized, it.viewport().fullscreen));
        (preferences.scale, preferences.is_maximized) =
            (ctx.zoom_factor(), maximized == Some(true));
        if !preferences.is_maximized && fullscreen != Some(true) {
            preferences.window_size = (ctx.viewport_rect().size() * ctx.zoom_factor()).into();
        }
    }
}

impl eframe::App for Window {
    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        self.show(ui);
    }

    fn on_exit(&mut self, _: Option<&eframe::glow::Context>) {
        if let Err(error) = self.autosave.save_now(&self.shell.preferences, &self.shell.folder) {
            eprintln!("warning: the preferences are not saved: {error:#}");
        }
    }
}
