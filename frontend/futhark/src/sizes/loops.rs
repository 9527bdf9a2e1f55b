//! Finds which sizes in a loop's state stay the same from one iteration to the next.

use braidc_source::Span;
use itertools::Itertools;

use super::{FIXED, Sizing};
use crate::Result;
use crate::store::{Moment, Role};
use crate::syntax::Repeat;
use crate::tree::{Expr, Loop, Pattern};
use crate::typed::VarId;
use crate::types::{Rewrite, Size, Substitution, Type};

/// A size in the state that the body does not tie to anything outside the loop.
struct Dimension {
    size: VarId,
    first: Size,
    next: Size,
}

impl Sizing<'_> {
    pub(super) fn repetition(&mut self, it: &mut Loop, span: Span) -> Result<Type> {
        self.expr(&mut it.first)?;
        if let Repeat::Below(pattern) | Repeat::In(pattern) = &mut it.repeat {
            self.expr(&mut it.control)?;
            let ty = &it.control.ty;
            self.bind(pattern, if let Type::Array(_, element) = ty { element } else { ty })?;
        }
        let start = self.store.tick();
        let ty = it.first.ty.map_sizes(|_| self.flexible_size(FIXED, it.state.span));
        self.bind(&mut it.state, &ty)?;
        if let Repeat::While = it.repeat {
            self.expr(&mut it.control)?;
        }
        self.expr(&mut it.body)?;

        // Where the body has fixed a size, it must keep it, and that may fix others.
        let fixed = self.store.resolve(&ty).map_sizes(|size| match self.open_size(size, start) {
            Some(_) => self.flexible_size(FIXED, it.body.span),
            None => size.clone(),
        });
        self.fit(&fixed, &it.body, &it.state)?;
        let dimensions = self.dimensions(&ty, it, start);
        it.sizes = self.keep_steady(dimensions);
        it.sizes.iter().for_each(|size| self.store.vars[*size].role = Role::Bound);
        let ty = self.store.resolve(&ty);
        for value in [&it.body, &it.first] {
            let stand_ins =
                it.sizes.iter().map(|size| (*size, self.flexible_size(FIXED, value.span)));
            let expected = Substitution::of_sizes(stand_ins).ty(&ty);
            self.fit(&expected, value, &it.state)?;
        }
        Ok(self.unscope(&ty, &it.sizes, span))
    }

    fn fit(&mut self, expected: &Type, value: &Expr, state: &Pattern) -> Result<()> {
        self.unify(expected, &value.ty, value.span)
            .map_err(|error| error.cause(state.span, "it must fit the loop's state"))
    }

    /// The size, if it is flexible and belongs to the loop that began at `start`.
    fn open_size(&self, size: &Size, start: Moment) -> Option<VarId> {
        let size = self.store.outermost_size(size).var()?;
        let it = &self.store.vars[size];
        (matches!(it.role, Role::Flexible(_)) && it.born >= start).then_some(size)
    }

    fn dimensions(&mut self, ty: &Type, it: &Loop, start: Moment) -> Vec<Dimension> {
        let [own, firsts, nexts] =
            [ty, &it.first.ty, &it.body.ty].map(|ty| self.store.resolve(ty).sizes());

        let mut dimensions = Vec::new();
        for ((size, first), next) in own.iter().zip(firsts).zip(nexts) {
            let Some(size) = self.open_size(size, start) else { continue };
            // The body will take any size here, so it may as well keep the one it has.
            if let Some(free) =
                self.open_size(&next, start).filter(|it| !own.contains(&Size::Var(*it)))
            {
                self.store.vars[free].role = Role::Solved(Size::Var(size));
            }
            dimensions.push(Dimension { size, first, next });
        }
        dimensions
    }

    /// Supposes that every size keeps its first value, and gives that up for each that then would
    /// not. The rest are solved, and those that change are returned.
    fn keep_steady(&mut self, mut steady: Vec<Dimension>) -> Vec<VarId> {
        let mut changing = Vec::new();
        loop {
            let firsts = steady.iter().rev().map(|it| (it.size, it.first.clone()));
            let mut supposed = Substitution::of_sizes(firsts);
            let changes = |it: &&Dimension| {
                supposed.size(&self.store.resolve_size(&it.next)) != supposed.sizes[&it.size]
            };
            let known = changing.len();
            changing.extend(steady.iter().filter(changes).map(|it| it.size).unique());
            if changing.len() == known {
                for (size, first) in supposed.sizes {
                    self.store.vars[size].role = Role::Solved(first);
                }
                return changing;
            }
            steady.retain(|it| !changing[known..].contains(&it.size));
        }
    }
}
