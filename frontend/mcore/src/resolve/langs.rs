//! Language fragments. Each case is resolved once, in the fragment that defines it, and shared by
//! all the languages that include that fragment.

use std::rc::Rc;

use braidc_source::Diagnostic;
use cranelift_entity::PrimaryMap;
use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};
use ustr::Ustr;

use super::Resolver;
use crate::program::{Constructor, Role, Variable};
use crate::syntax::{
    Arm, Binder, CaseId, ConId, LangDecl, LangId, Name, SemDecl, SemId, Target, TypeDecl, TypeExpr,
    TypeForm, TypeId, VarId,
};

#[derive(Default)]
pub struct Languages {
    pub all: PrimaryMap<LangId, Lang>,
    by_name: FxHashMap<Ustr, LangId>,
    pub cases: PrimaryMap<CaseId, Arm>,
    /// Where each `sem` was introduced.
    origins: PrimaryMap<SemId, Name>,
    /// The first parameter of every `sem` is one variable, and so on, so that cases can be pooled.
    params: Vec<VarId>,
}

#[derive(Default, Clone)]
pub struct Lang {
    pub sems: IndexMap<Ustr, Rc<Sem>, FxBuildHasher>,
    pub types: FxHashMap<Ustr, TypeId>,
    pub constructors: FxHashMap<Ustr, ConId>,
    /// Where its name is declared.
    pub name: Option<Name>,
}

#[derive(Clone)]
pub struct Sem {
    pub name: Name,
    pub id: SemId,
    /// The `sem`s that `with` has merged into this one.
    pub absorbed: Vec<SemId>,
    pub ty: Option<Rc<TypeExpr>>,
    pub params: Option<Rc<[Binder]>>,
    /// In ascending order.
    pub cases: Vec<CaseId>,
}

impl Languages {
    pub fn last_type_named(&self, name: Ustr) -> Option<TypeId> {
        self.all.values().rev().find_map(|lang| lang.types.get(&name).copied())
    }

    pub fn sem_named(&self, lang: LangId, name: Ustr, is_own: bool) -> Option<Target> {
        let id = self.all[lang].sems.get(&name)?.id;
        Some(if is_own { Target::Sibling(id) } else { Target::Sem(lang, id) })
    }

    /// The language's version of a `sem` of one of its fragments.
    pub fn sem(&self, lang: LangId, id: SemId) -> &Rc<Sem> {
        let sems = &self.all[lang].sems;
        let unrenamed = sems.get(&self.origins[id].text).filter(|sem| sem.id == id);
        unrenamed
            .or_else(|| sems.values().find(|sem| sem.absorbed.contains(&id)))
            .expect("a language has all its fragments' sems")
    }
}

impl Sem {
    fn absorb(&mut self, other: &Sem) {
        self.cases = self.cases.iter().merge(&other.cases).dedup().copied().collect();
        self.absorbed = self.absorbed.iter().chain(&other.absorbed).unique().copied().collect();
        self.ty = self.ty.take().or(other.ty.clone());
        self.params = self.params.take().or(other.params.clone());
    }
}

impl Resolver {
    pub(super) fn used_langs(&self) -> impl Iterator<Item = &Lang> {
        self.scope.used.iter().map(|&(_, lang, _)| &self.langs.all[lang])
    }

    fn lang_named(&mut self, name: Name) -> Option<LangId> {
        let found = self.langs.by_name.get(&name.text).copied();
        if found.is_none() {
            self.undefined("the language ", name, |this| {
                this.langs.by_name.keys().copied().sorted().collect()
            });
        }
        found
    }

    pub(super) fn use_lang(&mut self, name: Name) {
        let (moment, lang) = (self.scope.tick(), self.lang_named(name));
        self.scope.used.extend(lang.map(|lang| (moment, lang, false)));
    }

    pub(super) fn lang(&mut self, decl: LangDecl) -> LangId {
        let mut lang = self.composition(&decl);
        let types: Vec<TypeId> =
            decl.types.iter().map(|(head, _)| self.declare_type(&mut lang, head)).collect();
        for sem in &decl.sems {
            let (SemDecl::Type(name, _) | SemDecl::Cases(name, ..)) = *sem;
            lang.sems.entry(name.text).or_insert_with(|| Rc::new(self.new_sem(name)));
        }
        let id = self.langs.all.push(lang);
        self.scoped(|this| {
            let moment = this.scope.tick();
            this.scope.used.push((moment, id, true));
            decl.types.into_iter().zip(types).for_each(|((head, constructors), ty)| {
                this.define_type(id, ty, head, constructors)
            });
            decl.sems.into_iter().for_each(|sem| this.define_sem(id, sem));
        });
        self.langs.by_name.insert(decl.name.text, id);
        id
    }

    fn new_sem(&mut self, name: Name) -> Sem {
        Sem {
            name,
            id: self.langs.origins.push(name),
            absorbed: vec![],
            ty: None,
            params: None,
            cases: vec![],
        }
    }

    fn composition(&mut self, decl: &LangDecl) -> Lang {
        let mut lang = Lang { name: Some(decl.name), ..Lang::default() };
        let mut renamed = Vec::new();
        for (new, olds) in &decl.renames {
            for (from, old) in olds {
                self.rename(&mut lang, *new, *from, *old);
                renamed.push((from.text, old.text));
            }
        }
        for &name in &decl.includes {
            let Some(id) = self.lang_named(name) else { continue };
            let (part, is_kept) =
                (&self.langs.all[id], |old: &Ustr| !renamed.contains(&(name.text, *old)));
            let mut clashes = Vec::new();
            for (text, sem) in part.sems.iter().filter(|(text, _)| is_kept(text)) {
                let known = lang.sems.entry(*text).or_insert_with(|| sem.clone());
                if known.id != sem.id && !known.absorbed.contains(&sem.id) {
                    clashes.push([known.name, sem.name]);
                } else if !Rc::ptr_eq(known, sem) {
                    Rc::make_mut(known).absorb(sem);
                }
            }
            for (text, &ty) in part.types.iter().filter(|(text, _)| is_kept(text)) {
                let known = *lang.types.entry(*text).or_insert(ty);
                if self.names.canonical(known) != self.names.canonical(ty) {
                    clashes.push([known, ty].map(|id| self.names.types[id].name));
                }
            }
            lang.constructors.extend(&part.constructors);
            self.errors.extend(clashes.into_iter().map(|[first, second]| {
                let diagnostic = Diagnostic::new(name.span, format!("this brings a second, unrelated `{}`", first.text));
                let help = format!("declare it in a fragment that both include, or merge them: `with {0} = A.{0} + B.{0}`", first.text);
                diagnostic.cause(first.span, "one is from here").cause(second.span, "and the other from here").help([help])
            }));
        }
        lang
    }

    fn rename(&mut self, lang: &mut Lang, new: Name, from: Name, old: Name) {
        let Some(from) = self.lang_named(from) else { return };
        if let Some(sem) = self.langs.all[from].sems.get(&old.text).cloned() {
            let merged = Rc::make_mut(
                lang.sems.entry(new.text).or_insert_with(|| Rc::new(self.new_sem(new))),
            );
            merged.absorb(&sem);
            merged.absorbed.push(sem.id);
        } else if let Some(&ty) = self.langs.all[from].types.get(&old.text) {
            let [ty, merged] =
                [ty, *lang.types.entry(new.text).or_insert(ty)].map(|id| self.names.canonical(id));
            self.names.merged.extend((ty != merged).then_some((ty, merged)));
        } else {
            self.undefined("in that language, ", old, |_| vec![]);
        }
    }

    /// A `syn` that the language already has is extended.
    fn declare_type(&mut self, lang: &mut Lang, head: &TypeDecl) -> TypeId {
        let known = lang.types.get(&head.name.text).filter(|_| head.alias.is_none());
        let id = known.copied().unwrap_or_else(|| self.names.types.push(head.clone()));
        lang.types.insert(head.name.text, id);

        id
    }

    fn define_type(
        &mut self,
        lang: LangId,
        id: TypeId,
        head: TypeDecl,
        constructors: Vec<(Name, TypeExpr)>,
    ) {
        if let Some(mut alias) = head.alias {
            self.ty(&mut alias);
            self.names.types[id].alias = Some(alias);
        }
        for (name, mut payload) in constructors {
            self.ty(&mut payload);
            let at = |form| TypeExpr { form, span: name.span };
            let result = TypeExpr::built_in(
                id,
                head.params.iter().map(|&param| at(TypeForm::Var(param))).collect(),
                name.span,
            );
            let arrow = at(TypeForm::Arrow(Box::new([payload, result])));
            let ty = head
                .params
                .iter()
                .rfold(arrow, |body, &param| at(TypeForm::All(param, Box::new(body))));
            self.langs.all[lang]
                .constructors
                .insert(name.text, self.names.constructors.push(Constructor { name, ty }));
        }
    }

    fn sem_mut(&mut self, lang: LangId, name: Name) -> &mut Sem {
        Rc::make_mut(&mut self.langs.all[lang].sems[&name.text])
    }

    fn define_sem(&mut self, lang: LangId, decl: SemDecl) {
        let (name, mut params, arms) = match decl {
            SemDecl::Cases(name, params, arms) => (name, params, arms),
            SemDecl::Type(name, mut ty) => {
                self.ty(&mut ty);
                self.sem_mut(lang, name).ty.get_or_insert(Rc::new(ty));
                return;
            }
        };
        self.scoped(|this| {
            for (at, param) in params.iter_mut().enumerate() {
                if at == this.langs.params.len() {
                    this.langs.params.push(
                        this.names.vars.push(Variable { name: param.name, role: Role::Plain }),
                    );
                }
                param.var = this.langs.params[at];
                this.annotation(param);
                this.enter(param.name.text, param.var);
            }
            for mut arm in arms {
                this.arm(&mut arm);
                let case = this.langs.cases.push(arm);
                this.sem_mut(lang, name).cases.push(case);
            }
        });
        let count = params.len();
        let sem = self.sem_mut(lang, name);
        let (first, known) = (sem.name.span, sem.params.get_or_insert(params.into()).len());
        if known != count {
            let message = format!(
                "`{}` has {count} parameters here, and {known} in an earlier fragment",
                name.text
            );
            self.errors
                .push(Diagnostic::new(name.span, message).cause(first, "it is introduced here"));
        }
    }
}
