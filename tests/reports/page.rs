//! The page of a class that is too large to show at once.

use serde_json::json;

use crate::browser::Browser;
use crate::credit::partial;
use crate::desk::{Desk, submission};
use crate::hand_ins::{files_alone, late, solved};
use crate::hostile::{TEXTS, saying};

const CLOSES_THE_DATA: &str = "</script><!--<script><img src=x>";

/// 250 who passed, and then one of each kind.
fn page() -> Desk {
    let mut class: Vec<_> = (1..=250).map(|n| submission(&format!("learner-{n}"), "pp")).collect();
    class.extend([solved("solver", 0), files_alone("uploader"), late("tardy"), partial("partly")]);
    class.extend([TEXTS[7], TEXTS[8], CLOSES_THE_DATA].map(|text| saying(text, "fp")));
    let desk = Desk::with(&class);
    desk.run("report in.json --output class.html").expect(1);
    desk
}

#[test]
fn without_its_script_the_page_shows_the_first_rows_and_says_so() {
    let page = page().read("class.html");
    assert_eq!(page.matches("<details>").count(), 100);
    assert!(page.contains("to see the other 157"));
    assert_eq!(page.matches("</script").count(), 2);
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn chromium_pages_filters_and_opens_it() {
    let desk = page();
    let browser = Browser::open(&desk.path("class.html"));
    let names = || browser.texts("#rows bdi");
    assert_eq!(browser.texts("#shown"), ["257 of 257; showing 1 to 100"]);
    browser.click("#next");
    browser.click("#next");
    assert_eq!((names().len(), names().pop().unwrap().as_str()), (57, "uploader"));
    assert_eq!(browser.evaluate("document.getElementById('next').disabled"), true);
    let printed = "(dispatchEvent(new Event('beforeprint')), document.querySelectorAll('details').length)";
    assert_eq!(browser.evaluate(printed), 257);

    for (typed, name) in [("NER-249", "learner-249"), ("4711", "tardy")] {
        browser.type_in("#find", typed);
        assert_eq!(names(), [name]);
    }
    browser.type_in("#find", "");
    for (group, name) in [("late", "tardy"), ("solved", "solver"), ("unseen", "uploader")] {
        browser.click(&format!("option[value={group}]"));
        assert_eq!(names(), [name]);
    }
    browser.click("summary");
    assert!(browser.texts("[open] .detail")[0].contains("is not a wrong answer"));

    browser.click("option[value=failed]");
    browser.click("option[value=highest]");
    assert_eq!(names()[0], "partly");
    assert_eq!(browser.texts("[open] bdi"), ["uploader"]);

    browser.click("option[value=noted]");
    let hostile = names();
    assert!(
        hostile.len() == 3
            && [TEXTS[7], TEXTS[8], CLOSES_THE_DATA].iter().all(|text| hostile.contains(&text.to_string()))
    );
    for (name, nth) in hostile.iter().zip(1..) {
        browser.click(&format!("details:nth-child({nth}) summary"));
        assert_eq!(browser.texts(&format!("details:nth-child({nth}) .fault p")), [name.as_str()]);
    }
    assert_eq!(browser.evaluate("document.querySelectorAll('img, [onfocus], #rows script').length"), json!(0));

    browser.click("option[value='']");
    browser.click(".common button");
    assert_eq!(names(), hostile);
}
