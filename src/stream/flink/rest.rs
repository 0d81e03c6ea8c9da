//! Flink's REST API.

use std::time::Duration;

use serde_json::Value;
use ureq::http::{Method, Request, Uri};

use super::{Error, failed};
use crate::files::{InputError, printable};

const BOUNDARY: &str = "darwinflow-2f1c9e4b7a6d40358be1";

pub struct Rest {
    pub address: String,
    agent: ureq::Agent,
}

/// The line of a Java stack trace that names the innermost exception.
pub fn root_cause(trace: &str) -> String {
    let cause = trace.lines().rev().find_map(|line| line.strip_prefix("Caused by: ")).or(trace.lines().next());
    printable(&cause.unwrap_or_default().chars().take(400).collect::<String>())
}

impl Rest {
    pub fn new(address: &str) -> Result<Self, InputError> {
        let address = address.trim().trim_end_matches(['/', '#']);
        let address = if address.contains("://") { address.to_owned() } else { format!("http://{address}") };
        if !address.parse::<Uri>().is_ok_and(|uri| uri.scheme_str() == Some("http")) {
            let cure = "give one such as http://localhost:8081; reach an https cluster through a tunnel";
            return Err(InputError::new(format!("`{address}` is no http address"), cure));
        }
        // A cluster lies inside the user's network, where a proxy from the environment would only be in the way.
        let settings = ureq::Agent::config_builder().proxy(None).max_redirects(0).http_status_as_error(false);
        Ok(Self { address, agent: settings.timeout_connect(Some(Duration::from_secs(3))).build().into() })
    }

    pub fn get(&self, path: &str) -> Result<Value, Error> {
        self.call(Method::GET, path, "application/json", &[])
    }

    pub fn patch(&self, path: &str) -> Result<Value, Error> {
        self.call(Method::PATCH, path, "application/json", b"{}")
    }

    pub fn delete(&self, path: &str) -> Result<Value, Error> {
        self.call(Method::DELETE, path, "application/json", &[])
    }

    pub fn post(&self, path: &str, body: &Value) -> Result<Value, Error> {
        self.call(Method::POST, path, "application/json", body.to_string().as_bytes())
    }

    pub fn upload(&self, jar: &[u8]) -> Result<Value, Error> {
        let head = format!(
            "--{BOUNDARY}\r\nContent-Disposition: form-data; name=\"jarfile\"; filename=\"darwinflow.jar\"\r\n\
             Content-Type: application/x-java-archive\r\n\r\n"
        );
        let body = [head.as_bytes(), jar, format!("\r\n--{BOUNDARY}--\r\n").as_bytes()].concat();
        self.call(Method::POST, "/jars/upload", &format!("multipart/form-data; boundary={BOUNDARY}"), &body)
    }

    fn call(&self, method: Method, path: &str, kind: &str, body: &[u8]) -> Result<Value, Error> {
        let address = &self.address;
        let patience = Duration::from_secs(match path {
            "/taskmanagers" => 8,
            _ if method == Method::POST => 120,
            _ => 30,
        });
        let exchange = || -> Result<_, ureq::Error> {
            let request = Request::builder().method(method).uri(format!("{address}{path}"));
            let request = self.agent.configure_request(request.header("Content-Type", kind).body(body)?);
            let mut response = self.agent.run(request.timeout_global(Some(patience)).build())?;
            Ok((response.status(), response.body_mut().read_to_vec()?))
        };
        let cure = "start the cluster, or give its REST address with --cluster";
        let (status, answer) =
            exchange().map_err(|error| failed(format!("Flink cannot be reached at {address}: {error}"), cure))?;
        match serde_json::from_slice::<Value>(&answer) {
            Ok(answer) if status.is_success() => Ok(answer),
            Ok(answer) if answer["errors"].is_array() => {
                let cause = root_cause(super::listed(&answer, "errors").last().map_or("", super::text));
                let cure = "see the job manager's log; it must be Flink 2, with `web.submit.enable` on";
                Err(failed(format!("Flink refused {path} with {status}: {cause}"), cure))
            }
            _ => Err(failed(format!("{address} answers {path} with {status}, and not as Flink does"), cure)),
        }
    }
}
