//! The words that HDF uses for statuses, severities and overrides.

use crate::vocabulary::vocabulary;

vocabulary! {
    /// The outcome of a test or of a whole requirement. The aliases are the SAF CLI's words.
    pub enum Status {
        Passed = "passed",
        Failed = "failed",
        NotApplicable = "notApplicable" | "no_impact",
        NotReviewed = "notReviewed" | "skipped",
        Error = "error",
    }
}

vocabulary! {
    /// Worst first.
    pub enum Severity {
        Critical = "critical",
        High = "high",
        Medium = "medium",
        Low = "low",
        Informational = "informational" | "none",
    }
}

vocabulary! {
    pub enum OverrideType {
        Waiver = "waiver",
        Attestation = "attestation",
        Poam = "poam",
        Inherited = "inherited",
        FalsePositive = "falsePositive",
        RiskAdjustment = "riskAdjustment",
        OperationalRequirement = "operationalRequirement",
    }
}

vocabulary! {
    pub enum PoamType {
        Remediation = "remediation",
        Mitigation = "mitigation",
        RiskAcceptance = "riskAcceptance",
        VendorDependency = "vendorDependency",
    }
}
