//! The times that a CronJob's schedule gives.

const MONTHS: [&str; 12] = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const WEEKDAYS: [&str; 7] = ["sun", "mon", "tue", "wed", "thu", "fri", "sat"];
const MONTH_LENGTHS: [u32; 12] = [31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];

/// Two are equal if they give the same times.
#[derive(Debug, PartialEq)]
pub enum Schedule {
    /// `@every`, which counts from the last run and not by the clock.
    Every(jiff::SignedDuration),
    /// Each is a set of bits. `days` has the weekdays on which it runs, for each day of a leap year.
    Clock { minutes: u64, hours: u64, days: Vec<u64> },
}

struct Field {
    values: u64,
    /// Whether it has a `*` or a `?` with no step, which matters for the two fields of days.
    is_open: bool,
}

impl Schedule {
    pub fn parse(schedule: &str) -> Option<Self> {
        let schedule = schedule.trim().to_ascii_lowercase();
        if let Some(interval) = schedule.strip_prefix("@every ") {
            return interval.trim().parse().ok().map(Self::Every);
        }
        let fields = match schedule.as_str() {
            "@yearly" | "@annually" => "0 0 1 1 *",
            "@monthly" => "0 0 1 * *",
            "@weekly" => "0 0 * * 0",
            "@daily" | "@midnight" => "0 0 * * *",
            "@hourly" => "0 * * * *",
            other => other,
        };
        let [minutes, hours, dates, months, weekdays] = fields.split_whitespace().collect::<Vec<_>>()[..] else {
            return None;
        };
        let dates = field(dates, 1, 31, &[])?;
        let months = field(months, 1, 12, &MONTHS)?.values;
        let weekdays = field(weekdays, 0, 6, &WEEKDAYS)?;
        let week = (weekdays.values | weekdays.values >> 7) & 0x7f;
        let on = |month: u32, date: u32| match (dates.values >> date & 1 == 1, dates.is_open || weekdays.is_open) {
            _ if months >> month & 1 == 0 => 0,
            // Where both fields are narrowed, either one will do.
            (true, false) => 0x7f,
            (false, true) => 0,
            _ => week,
        };
        let days = (1..).zip(MONTH_LENGTHS).flat_map(|(month, length)| (1..=length).map(move |date| (month, date)));
        Some(Self::Clock {
            minutes: field(minutes, 0, 59, &[])?.values,
            hours: field(hours, 0, 23, &[])?.values,
            days: days.map(|(month, date)| on(month, date)).collect(),
        })
    }
}

fn field(source: &str, first: u32, last: u32, names: &[&str]) -> Option<Field> {
    // Many crons take 7 for Sunday.
    let highest = if names == WEEKDAYS { 7 } else { last };
    let value = |word: &str| {
        let named = (first..).zip(names).find(|(_, name)| **name == word).map(|(value, _)| value);
        named.or_else(|| word.parse().ok()).filter(|value| (first..=highest).contains(value))
    };
    let mut field = Field { values: 0, is_open: false };
    for part in source.split(',').filter(|part| !part.is_empty()) {
        let (range, step) = part.split_once('/').map_or((part, None), |(range, step)| (range, Some(step)));
        let is_star = range == "*" || range == "?";
        let (from, to) = match range.split_once('-') {
            _ if is_star => (first, last),
            Some((from, to)) => (value(from)?, value(to)?),
            None => (value(range)?, if step.is_some() { last } else { value(range)? }),
        };
        let step = step.map_or(Some(1), |step| step.parse().ok()).filter(|step| *step > 0 && from <= to)?;
        field.is_open |= is_star && step == 1;
        field.values = (from..=to).step_by(step).fold(field.values, |values, value| values | 1 << value);
    }
    Some(field)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn schedules_are_equal_if_they_give_the_same_times() {
        let groups: [&[&str]; 12] = [
            &[
                "*/15 * * * *",
                "0,15,30,45 * * * *",
                "0-59/15 0-23 ? * *",
                "0/15  * */1 * *",
                "45,30,15,00 * 1-31 1-12 0-6",
            ],
            &["15 * * * *"],
            &["@hourly", "0 * * * *", "0 */1 * * *", "*/60 * * * *"],
            &["@every 1h", "@every 60m"],
            &["@weekly", "0 0 * * 7", "0 0 * * SUN", "0 0 ? * 0"],
            &["0 2 * * 1-5", "0 2 * * Mon-Fri", "0 2 * * 1,2,3,4,5"],
            &["0 2 * * 5-7", "0 2 * * 0,5,6"],
            &["@daily", "@midnight", "0 0 1-31 * 1", "0 0 1 * 0-6"],
            &["@yearly", "@annually", "0 0 1 JAN *"],
            &["0 0 1 * 1"],
            &["@monthly", "0 0 1 * ?"],
            &["0 0 30 4 *", "0 0 30,31 4 *"],
        ];
        let all = || groups.iter().enumerate().flat_map(|(group, members)| members.iter().map(move |it| (group, *it)));
        for (group, one) in all() {
            for (other_group, other) in all() {
                let is_equal = Schedule::parse(one).unwrap() == Schedule::parse(other).unwrap();
                assert_eq!(is_equal, group == other_group, "{one} and {other}");
            }
        }
    }

    #[test]
    fn what_is_no_schedule_is_refused() {
        for bad in [
            "",
            "* * * *",
            "* * * * * *",
            "60 * * * *",
            "*/0 * * * *",
            "5-1 * * * *",
            "0 0 0 * *",
            "0 0 * * 8",
            "@often",
        ] {
            assert_eq!(Schedule::parse(bad), None, "{bad}");
        }
    }
}
