//! Writes a search's conditions as SQL.

use sqlx::{Postgres, QueryBuilder};

use super::query::{Condition, Pattern};
use crate::terms::ENDING;

pub type Sql = QueryBuilder<Postgres>;

/// Returns whether an index lists the analyses that meet the condition.
pub fn is_of_analyses(condition: &Condition) -> bool {
    match condition {
        Condition::Any(all) => all.iter().any(is_of_analyses),
        other => {
            matches!(other, Condition::Term(..) | Condition::Tag(_) | Condition::Overridden | Condition::Verdict(_))
        }
    }
}

/// Appends a query for the analyses that meet a condition.
pub fn push_analyses(sql: &mut Sql, condition: &Condition) {
    match condition {
        Condition::Term(kinds, pattern) => {
            sql.push("SELECT analysis FROM terms WHERE value");
            push_pattern(sql, pattern);
            match kinds.is_empty() {
                true => sql.push(" AND kind <> ").push_bind(ENDING),
                false => sql.push(" AND kind = ANY(").push_bind(kinds).push(")"),
            };
        }
        Condition::Any(all) => {
            for (place, one) in all.iter().enumerate() {
                push_analyses(sql.push(if place == 0 { "(" } else { " UNION ALL (" }), one);
                sql.push(")");
            }
        }
        Condition::Verdict(verdict) => {
            sql.push("SELECT id AS analysis FROM analyses WHERE verdict = ").push_bind(verdict);
        }
        Condition::Tag(tag) => {
            sql.push("SELECT id AS analysis FROM analyses JOIN tags USING (sha256) WHERE tag = ").push_bind(tag);
        }
        Condition::Overridden => _ = sql.push("SELECT analysis FROM items JOIN overrides USING (sha256)"),
        Condition::Not(_) => push_test(sql.push("SELECT analysis FROM summaries s WHERE "), condition, false),
        _ => push_test(sql.push("SELECT analysis FROM submissions s WHERE "), condition, false),
    }
}

fn push_pattern(sql: &mut Sql, pattern: &Pattern) {
    match pattern {
        Pattern::Whole(value) => _ = sql.push(" = ").push_bind(value),
        Pattern::Pieces(pieces) => {
            let literal = |piece: &String| piece.replace('\\', "\\\\").replace('%', "\\%").replace('_', "\\_");
            sql.push(" BETWEEN ").push_bind(&pieces[0]).push(" AND ").push_bind(format!("{}{}", pieces[0], char::MAX));
            sql.push(" AND value LIKE ").push_bind(pieces.iter().map(literal).collect::<Vec<_>>().join("%"));
        }
    }
}

/// Appends a test of the submission `s`. If the condition `leads`, its analysis is known to meet it.
pub fn push_test(sql: &mut Sql, condition: &Condition, leads: bool) {
    const ENVELOPE: &str = "s.id IN (SELECT submission FROM mails WHERE ";
    match condition {
        Condition::Any(all) => {
            for (place, one) in all.iter().enumerate() {
                push_alternative(sql.push(if place == 0 { "(" } else { " OR " }), one);
            }
            sql.push(")")
        }
        Condition::Not(one) => {
            push_alternative(sql.push("("), one);
            sql.push(") IS NOT TRUE")
        }
        Condition::Verdict(verdict) => sql.push("s.verdict = ").push_bind(verdict),
        Condition::Status(status) => sql.push("s.status = ").push_bind(*status),
        Condition::Source(_) => unreachable!("a source is looked up first"),
        Condition::Owners(owners) => match owners[..] {
            // PostgreSQL reads the index in order for `=`, but not for `= ANY`.
            [owner] => sql.push("s.owner = ").push_bind(owner),
            _ => sql.push("s.owner = ANY(").push_bind(owners).push(")"),
        },
        Condition::Batch(batch) => sql.push("s.batch = ").push_bind(*batch),
        Condition::Id(id) => sql.push("s.id = ").push_bind(*id),
        Condition::Message(id) => sql.push(ENVELOPE).push("message_id = ").push_bind(id).push(")"),
        Condition::Envelope(keys) => {
            sql.push(ENVELOPE).push("envelope_keys(sender, recipients) && ").push_bind(keys).push(")")
        }
        Condition::Submitted(from, until) => {
            sql.push("s.id IN (SELECT id FROM submissions WHERE true");
            from.iter().for_each(|from| _ = sql.push(" AND created >= ").push_bind(*from));
            until.iter().for_each(|until| _ = sql.push(" AND created < ").push_bind(*until));
            sql.push(")")
        }
        Condition::Pinned => sql.push("s.pinned"),
        _ if leads => sql.push("true"),
        _ => {
            push_analyses(sql.push("EXISTS (SELECT FROM ("), condition);
            sql.push(") m WHERE m.analysis = s.analysis)")
        }
    };
}

/// Under `OR` and `NOT`, PostgreSQL may list all of a common term's analyses to test one. `OFFSET 0` stops that.
fn push_alternative(sql: &mut Sql, condition: &Condition) {
    if let Condition::Term(..) = condition {
        push_analyses(sql.push("EXISTS ("), condition);
        sql.push(" AND analysis = s.analysis OFFSET 0)");
    } else {
        push_test(sql, condition, false);
    }
}
