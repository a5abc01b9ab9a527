//! Chooses the proxy for an address, by the custom that curl follows.

use std::net::IpAddr;

use ureq::Proxy;
use ureq::http::Uri;

use crate::system::environment;

pub fn for_url(url: &str) -> Option<Proxy> {
    let uri: Uri = url.parse().ok()?;
    let host = uri.host()?.trim_matches(['[', ']']).to_ascii_lowercase();
    let variable =
        |name: &str| environment::variable(name).or_else(|| environment::variable(&name.to_uppercase()));
    let exempt =
        format!("localhost,127.0.0.1,::1,{}", variable("no_proxy").unwrap_or_default().to_ascii_lowercase());
    if exempt.split([',', ' ']).any(|entry| covers(entry, &host)) {
        return None;
    }
    Proxy::new(&variable(&format!("{}_proxy", uri.scheme_str()?)).or_else(|| variable("all_proxy"))?).ok()
}

/// An entry is `*`, a domain with all below it, an address, a range such as `10.0.0.0/8`, or a start such as `10.*`.
fn covers(entry: &str, host: &str) -> bool {
    if let Some(start) = entry.strip_suffix('*') {
        return host.starts_with(start);
    }
    let domain = entry.trim_start_matches(['*', '.']);
    let is_below = host.strip_suffix(domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'));
    (is_below && !domain.is_empty()) || is_in_range(entry, host) == Some(true)
}

fn is_in_range(range: &str, host: &str) -> Option<bool> {
    let (network, fixed) = range.split_once('/')?;
    let shared_bits = match (network.parse().ok()?, host.parse().ok()?) {
        (IpAddr::V4(network), IpAddr::V4(host)) => (network.to_bits() ^ host.to_bits()).leading_zeros(),
        (IpAddr::V6(network), IpAddr::V6(host)) => (network.to_bits() ^ host.to_bits()).leading_zeros(),
        _ => return None,
    };
    Some(shared_bits >= fixed.parse().ok()?)
}
