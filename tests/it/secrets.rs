//! The masking step: what it keeps out of a converted scan, and what it leaves alone.

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use serde_json::{Value, json};

use crate::support::*;

/// The secret in all these scans.
const SECRET: &str = "swordfish9";

/// Each scan as a saved document, which has passed strict validation.
fn converted<const N: usize>(scans: [Value; N]) -> [Value; N] {
    let folder = Folder::new();
    let mut server = folder.serve_writing();
    scans.map(|scan| {
        let arguments =
            json!({"content": scan.to_string(), "output": "out.json", "overwrite": true});
        server.call("hdf_convert", arguments);
        folder.read_json("out.json")
    })
}

fn sarif(results: impl IntoIterator<Item = Value>) -> Value {
    let run = json!({"tool": {"driver": {"name": "lint"}}, "results": Value::from_iter(results)});
    json!({"version": "2.1.0", "runs": [run]})
}

fn result(rule: &str, message: &str, place: Value) -> Value {
    let place = merged(json!({"artifactLocation": {"uri": "conf.py"}}), place);
    json!({"ruleId": rule, "message": {"text": message}, "locations": [{"physicalLocation": place}]})
}

fn lines(first: usize, text: &str) -> Value {
    json!({"startLine": first, "snippet": {"text": text}})
}

fn requirements(document: &Value) -> &[Value] {
    document["baselines"][0]["requirements"].as_array().unwrap()
}

#[test]
fn what_a_rule_matched_is_masked_wherever_it_is_repeated() {
    let line = format!("connect(\"{SECRET}\")");
    let context = lines(2, &format!("import db\n{line}\nrun()"));
    let step = json!({"location": {"message": {"text": format!("{SECRET} flows here")}}});
    let flows = json!({"codeFlows": [{"threadFlows": [{"locations": [step]}]}]});
    let at_line = json!({"region": {"startLine": 3}});
    let gosec = |rule, cwe, number| {
        json!({"rule_id": rule, "cwe": {"id": cwe}, "severity": "HIGH", "details": "Found", "file": "a.go",
            "line": number, "code": format!("2: import db\n3: {line}\n4: run()")})
    };
    let check = |id, block| json!({"check_id": id, "file_path": "/a.tf", "file_line_range": [3, 3], "code_block": block});
    let checks = [
        check("CKV_SECRET_6", json!([])),
        check("CKV_AWS_1", json!([[1, "import db"], [3, line]])),
    ];
    let documents = converted([
        sarif([
            merged(
                result("api-key", &format!("Found {SECRET}."), json!({"region": lines(3, &line)})),
                flows,
            ),
            result(
                "same-value",
                "Elsewhere",
                json!({"region": lines(9, &format!("import db, {SECRET}"))}),
            ),
        ]),
        sarif([result(
            "api-key",
            "Found",
            merged(at_line.clone(), json!({"contextRegion": context})),
        )]),
        sarif([
            result("api-key", "Found", at_line.clone()),
            result(
                "same-line",
                "Call",
                json!({"region": {"startLine": 4}, "contextRegion": context}),
            ),
        ]),
        sarif([result(
            "hardcoded",
            &format!("import db: Possible hardcoded password: '{SECRET}'"),
            at_line,
        )]),
        json!({"GosecVersion": "2", "Issues": [gosec("G101", "798", "3"), gosec("G104", "703", "4")]}),
        json!({"check_type": "terraform", "results": {"failed_checks": checks}}),
    ]);
    for document in documents.map(|document| document.to_string()) {
        assert!(!document.contains(SECRET) && document.contains("import db"), "{document}");
    }
}

/// Each text as the snippet of a rule that is not about secrets, after conversion.
fn as_snippets(texts: &[String]) -> Vec<Value> {
    let quoting = |(index, text): (usize, &String)| {
        result(&format!("r{index}"), "Found", json!({"region": lines(1, text)}))
    };
    let [document] = converted([sarif(texts.iter().enumerate().map(quoting))]);
    assert_eq!(requirements(&document).len(), texts.len());
    requirements(&document).to_vec()
}

#[test]
fn a_credential_is_masked_and_the_text_around_it_stays() {
    let texts = [
        "GET / HTTP/1.1\r\nCookie: a=§; b=§\r\nHost: shop",
        "set-cookie: sid=§; Path=/; HttpOnly",
        "Proxy-Authorization: Basic §",
        "curl -H \"Authorization: Bearer §\" shop",
        "{\"Cookie\": \"sid=§\", \"Authorization\": \"§\"}",
        "{\"body\": \"{\\\"password\\\": \\\"§\\\"}\"}",
        "  master_password = \"§\"",
        "  \"client_secret\": \"two § words\",",
        "db:\n  password: § # for now",
        "- name: DB_PASSWORD\n  value: §",
        "ENV API_TOKEN §",
        "export AWS_SECRET_ACCESS_KEY=§",
        "Server=db;Pwd=§;Pooling=true",
        "spring.datasource.password = §",
        "<password>§</password>",
        "<add key=\"apiKey\" value=\"§\"/>",
        "config['adminPassword'] => '§'",
        "password_wo = \"§\"\nsecret_string = \"§\"\nprivate_key_pem = \"§\"",
        "DB_PASS=§",
        "password: str = \"§\"",
        "variable \"db_password\" { default = \"§\" }",
        "\"password\": {\"constant_value\": \"§\"}",
        "This cookie was issued: sid=§; path=/; Secure",
        "These cookies lack a flag :\n\nName : sid\nPath : /\nValue : §\nSecure : 0",
        "https://example.com/cart;jsessionid=§",
        "postgres://app:§@db/shop",
        "https://§§§@example.com/shop.git",
        "https://example.com/login?access_token=§&next=1",
    ];
    let requirements = as_snippets(&texts.map(|text| text.replace('§', SECRET)));
    for (text, requirement) in texts.iter().zip(requirements) {
        assert!(!requirement.to_string().contains(SECRET), "{requirement}");
        let mask = if text.contains("://") { "redacted" } else { "[redacted]" };
        let expected = text.replace("§§§", "§").replace("two § words", "§").replace('§', mask);
        assert_mentions(&requirement["results"][0]["codeDesc"], &[expected.trim()]);
    }
}

#[test]
fn prose_references_and_switches_are_left_alone() {
    let texts = [
        "password: minimum length",
        "Check the password: it has to be long.",
        "password requisite pam_pwquality.so retry=3",
        "password_length = \"14\"",
        "PermitEmptyPasswords: no\nautomountServiceAccountToken: false",
        "password = var.db_password\ntoken: ${{ secrets.TOKEN }}",
        "def login(user, password=None):",
        "password = input(\"Password: \")",
        "query(\"… password='\" + given + \"'\")",
        "Authorization: the system has to check it",
        "Authorization: Bearer <token>",
        "Set-Cookie: JSESSIONID",
        "bypass=always\nsecret_id = \"shop\"\ntoken_type: opaque",
        "- value: fast\n  name: MODE\n- name: DB_PASSWORD\n  valueFrom: vault\n- value: slow",
        "variable \"db_password\" {\n  type = string\n}\nvariable \"size\" {\n  default = \"big\"\n}",
        "key = \"Name\"\n/etc/passwd: 0644",
        "ssh://git@example.com/a docker://nginx:1.25@sha256:9b2e https://example.com:8443/a@1",
    ];
    for (text, requirement) in texts.iter().zip(as_snippets(&texts.map(str::to_owned))) {
        assert!(!requirement.to_string().contains("redacted"), "{text}: {requirement}");
    }
}

#[test]
fn a_record_s_members_and_encoded_traffic_are_masked() {
    let request = |cookie| BASE64.encode(format!("GET / HTTP/1.1\r\nCookie: sid={cookie}\r\n\r\n"));
    let properties = json!({"values": {"password": [SECRET], "port": 5432},
        "headers": [{"name": "Authorization", "value": format!("Bearer {SECRET}")}],
        "lines": [[1, "- name: DB_PASSWORD\n"], [2, format!("  value: {SECRET}\n")]]});
    let members = json!({"properties": properties, "webRequest": {"headers": {"Cookie": format!("sid={SECRET}")}}});
    let url = format!("https://app:{SECRET}@example.com/a");
    let site = json!({"@name": url, "@host": "example.com", "alerts": [{"pluginid": "1", "name": "A", "riskcode": "2", "instances": [{"uri": url}]}]});
    let [record, encoded, zap] = converted([
        sarif([merged(result("r", "Found", json!({})), members)]),
        sarif([merged(
            result("r", "Found", json!({})),
            json!({"properties": {"raw": request(SECRET)}}),
        )]),
        json!({"@version": "2.14", "@programName": "ZAP", "site": [site]}),
    ]);
    let code = |document: &Value| -> Value {
        serde_json::from_str(requirements(document)[0]["code"].as_str().unwrap()).unwrap()
    };
    assert_eq!(
        code(&record)["properties"]["values"],
        json!({"password": ["[redacted]"], "port": 5432})
    );
    assert_eq!(code(&encoded)["properties"]["raw"], request("[redacted]"));
    for document in [record, zap] {
        assert!(!document.to_string().contains(SECRET), "{document}");
    }
}

#[test]
fn a_secret_that_is_also_a_name_changes_no_other_finding() {
    let other = result(
        "conf",
        "Call",
        json!({"artifactLocation": {"uri": "conf"}, "region": lines(9, "run()")}),
    );
    let secret = result("api-key", "Found", json!({"region": lines(3, "conf")}));
    let [alone, beside] = converted([sarif([other.clone()]), sarif([other, secret])]);
    let identity = |document: &Value| {
        let (_folder, mut server) = Folder::serving(document);
        let answer = server.call("hdf_search", json!({"id": "conf"}));
        let row = merged(
            answer.get("common").cloned().unwrap_or(json!({})),
            answer["findings"][0].clone(),
        );
        json!([row["id"], row["file"], row["fingerprint"].as_str().unwrap()])
    };
    assert_eq!(identity(&alone), identity(&beside));
}

#[test]
fn a_value_on_another_line_than_its_name_is_masked_however_the_lines_are_quoted() {
    let blocks = [
        "data:\n  password: |\n    §\n    §\n  next: kept",
        "  password = <<-EOT\n§\nEOT\n  next = \"kept\"",
        "- value: §\n  name: DB_PASSWORD\n- name: MODE\n  value: kept",
        "- name: API_TOKEN\n  value: >-\n    §\n- value: kept",
        "  name = \"/db/password\"\n  tier = \"kept\"\n\n  value = \"§\"",
        "  value = \"§\"\n  name = \"kept\"\n  type = \"SecureString\"",
        "variable \"db_password\" {\n  description = \"kept\"\n  default = \"§\"\n}",
        "\"password\": {\n  \"constant_value\": \"§\"\n},\n\"value\": \"kept\"",
        "args:\n- --password\n- §\n- kept",
    ];
    // A plain word is not masked for standing elsewhere, so each place has to be found by itself.
    for block in blocks.map(|block| block.replace('§', "swordfish")) {
        let pairs: Vec<_> = (8..).zip(block.split_inclusive('\n')).collect();
        let numbered: Vec<_> =
            pairs.iter().map(|(at, line)| format!("\t{at:<2} | {line}")).collect();
        let check = json!({"check_id": "CKV_AWS_1", "file_path": "/a.tf", "code_block": pairs});
        let documents = converted([
            sarif([result("r", "Found", json!({"region": lines(1, &block)}))]),
            sarif([result("r", &numbered.concat(), json!({}))]),
            json!({"check_type": "terraform", "results": {"failed_checks": [check]}}),
        ]);
        for document in documents.map(|document| document.to_string()) {
            assert!(!document.contains("swordfish") && document.contains("kept"), "{document}");
        }
    }
}

#[test]
fn a_value_that_one_place_gives_away_is_masked_in_the_rest_of_its_requirement() {
    let zap = |plugin: &str, instance: Value| {
        let alert =
            json!({"pluginid": plugin, "name": "A", "riskcode": "2", "instances": [instance]});
        json!({"@version": "2.14", "site": [{"@host": "example.com", "alerts": [alert]}]})
    };
    let url = format!("https://example.com/a?sid={SECRET}");
    let header = format!("HTTP/1.1 200 OK\r\nSet-Cookie: sid={SECRET}\r\n");
    let evaluations = json!({"db_password": {"value": SECRET}});
    let documents = converted([
        zap("10112", json!({"param": "sid", "evidence": SECRET})),
        zap("3", json!({"uri": url, "param": "sid", "evidence": SECRET})),
        zap("1", json!({"param": "sid", "evidence": SECRET, "response-header": header})),
        sarif([result(
            "r",
            &json!({"Match": SECRET, "Secret": SECRET, "In": "sid"}).to_string(),
            json!({}),
        )]),
        sarif([merged(
            result("r", &format!("sid is {SECRET}"), json!({})),
            json!({"properties": evaluations}),
        )]),
    ]);
    for document in documents.map(|document| document.to_string()) {
        assert!(!document.contains(SECRET) && document.contains("sid"), "{document}");
    }
}

#[test]
fn a_checklist_s_comments_are_masked_like_its_details() {
    let rule = json!({"group_id": "V-1", "status": "open", "comments": format!("db_password = \"{SECRET}\"")});
    let [document] =
        converted([json!({"cklb_version": "1.0", "stigs": [{"stig_id": "S", "rules": [rule]}]})]);
    assert_eq!(requirements(&document)[0]["tags"]["comments"], "db_password = \"[redacted]\"");
    assert!(!document.to_string().contains(SECRET), "{document}");
}

#[test]
fn an_error_does_not_quote_a_string_that_stands_in_the_wrong_place() {
    let folder = Folder::new();
    folder.write_json("scan.json", &sarif([json!("password=Hunter2Secret99")]));
    let error = folder.serve().error("hdf_convert", json!({"source": "scan.json"})).to_string();
    assert!(error.contains("a string") && !error.contains("Hunter2"), "{error}");
}
